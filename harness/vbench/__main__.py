from vbench.cli.main import main

main()
