"""The tools, and the one toolbox through which every transport and the command line run them."""
