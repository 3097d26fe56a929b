/* Throws and catches for throw.h. */
#include "throw.h"

void throw_exception(void)
{
	throw 1;
}

bool throws(void (*function)(void))
{
	try {
		function();
	} catch (int) {
		return true;
	}
	return false;
}
