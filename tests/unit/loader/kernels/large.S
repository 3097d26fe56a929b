// An image of over a megabyte: a table of counted words, a pointer to it, and zeros.
	.macro variable name, size
	.globl \name
	.protected \name
	.type \name, @object
	.size \name, \size
	.balign 8
\name:
	.endm

	.data
	variable table, 4 * 300 * 1000
	.set row, 0
	.rept 300
	.fill 1000, 4, row
	.set row, row + 1
	.endr

	variable pointer, 8
	.quad table + 4

	.bss
	variable zeros, 5000
	.zero 5000
