from myapp.cli.main import main

main()
