from memgit.cli.main import main

main()
