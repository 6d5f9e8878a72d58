from sayso_bot.cli import main

main()
