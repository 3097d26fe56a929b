/* What vector_add.c and its kernel have to agree on. */
#ifndef VECTOR_ADD_H
#define VECTOR_ADD_H

#define VECTOR_ADD_BLOCK 64 /* work-items in a work-group */

#endif
