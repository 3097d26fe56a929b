/* The constants that configure AMD's device library (ROCm device-libs, oclc/inc/oclc.h).
 *
 * The library ships a bitcode file for each value, but only for the GPUs and code-object versions
 * of its day. Defining them here lets an old library serve a new GPU. hsalite-cc sets the
 * three OCLC_ macros. */

#define CONSTANT const __attribute__((address_space(4)))

CONSTANT int __oclc_ISA_version = OCLC_ISA;

/* Selects the offsets of the hidden kernel arguments, so it must match the object's version. */
CONSTANT int __oclc_ABI_version = OCLC_ABI;

CONSTANT _Bool __oclc_wavefrontsize64 = OCLC_WAVE64;
CONSTANT int __oclc_wavefrontsize_log2 = OCLC_WAVE64 ? 6 : 5;

/* The exact variants of the math functions, which are right under any floating-point option. */
CONSTANT _Bool __oclc_correctly_rounded_sqrt32 = 1;
CONSTANT _Bool __oclc_daz_opt = 0;
CONSTANT _Bool __oclc_finite_only_opt = 0;
CONSTANT _Bool __oclc_unsafe_math_opt = 0;
