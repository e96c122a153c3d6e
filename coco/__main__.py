from coco.cli import main

main()
