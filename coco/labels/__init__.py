"""Which nets hold shares, masks and public values, for a program and for a circuit."""
