"""Everything that a conf can name. A kind is one module, named as the conf names it."""
