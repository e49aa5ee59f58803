from tagstream.cli import main

main(prog_name="tagstream")
