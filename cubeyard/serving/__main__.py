from cubeyard.serving.server.starting import main

main()
