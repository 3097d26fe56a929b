/*
 * HSA spells each atomic operation once per memory ordering, and again under its HSA 1.0 name. We
 * define the _relaxed one, make it strong enough for all, and give it the other names.
 */
#ifndef HSALITE_RUNTIME_BASE_ORDERINGS_H
#define HSALITE_RUNTIME_BASE_ORDERINGS_H

#define ALSO_NAMED(stem, ordering) \
	__typeof__(stem##_relaxed) stem##_##ordering __attribute__((alias(#stem "_relaxed")))

#define ALSO_ACQUIRING(stem)         \
	ALSO_NAMED(stem, scacquire); \
	ALSO_NAMED(stem, acquire)

#define ALSO_RELEASING(stem)         \
	ALSO_NAMED(stem, screlease); \
	ALSO_NAMED(stem, release)

#define IN_EVERY_ORDERING(stem)        \
	ALSO_ACQUIRING(stem);          \
	ALSO_RELEASING(stem);          \
	ALSO_NAMED(stem, scacq_screl); \
	ALSO_NAMED(stem, acq_rel)

#endif
