/* What the headers in this folder share. They stand in for the C library in a kernel that
 * hsalite-cc compiles as C or as HIP, on top of AMD's device library. */
#ifndef HSALITE_DEVICE_H
#define HSALITE_DEVICE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __HIP__
#define __HSALITE_EXTERN extern "C" __attribute__((device))
#define __HSALITE_INLINE static inline __attribute__((device, always_inline))
#define __HSALITE_FRIEND friend __attribute__((device, always_inline))
#else
#define __HSALITE_EXTERN extern
#define __HSALITE_INLINE static inline __attribute__((always_inline))
#endif

/* A function that is one expression. */
#define __HSALITE_FUNCTION(type, name, parameters, value) \
	__HSALITE_INLINE type name parameters             \
	{                                                 \
		return value;                             \
	}

#endif
