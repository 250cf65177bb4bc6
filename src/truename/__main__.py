from truename.frontends.entry import main

main()
