from card_envs.cli import main

main()
