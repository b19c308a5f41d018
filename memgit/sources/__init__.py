"""What reaches memory from outside: transcripts, and `remember`."""
