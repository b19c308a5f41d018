"""What reaches memory from outside: transcripts and the inbox."""
