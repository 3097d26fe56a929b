// A variable of SIZE bytes, whose name a test may renumber. With WEAK, a weak import too.
	.data
	.globl variable_000000
	.protected variable_000000
	.type variable_000000, @object
	.size variable_000000, SIZE
	.balign 8
variable_000000:
	.fill SIZE / 8, 8, 7

#ifdef WEAK
	.weak optional
	.quad optional
#endif
