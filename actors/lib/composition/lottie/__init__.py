"""An animation as Lottie JSON (`document`), and the two packaged forms of that (`packages`)."""
