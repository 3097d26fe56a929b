/*
 * Atomics on LDS and on VRAM. Up to four lanes meet at an address, and the hardware may take them
 * in any order, so the model looks for an order that explains all that came back.
 */
#include <inttypes.h>

#include "models.h"

#define ATOMIC_WAVES 30

/* The second operand follows the first, in v1 or in v[2:3]. */
enum {
	DATA_VGPR = 0,
	SLOT_VGPR = 4, /* the lane's own eight bytes of memory, before and after */
	RETURN_VGPR = 6,
	ADDRESS_VGPR = 8,
};

/* Integers come extended by their sign, which keeps their unsigned order too. */
typedef u64 update(u64 old, u64 data, u64 second);

#define UPDATE(name, result)                           \
	static u64 name(u64 old, u64 data, u64 second) \
	{                                              \
		(void)old, (void)second;               \
		return result;                         \
	}

static unsigned bits; /* of the instruction being checked */

static const struct type *float_type(void)
{
	return bits == 32 ? &type_f32 : &type_f64;
}

static double real(u64 value)
{
	return decode_float(float_type(), value & low_bits(bits));
}

UPDATE(add, old + data)
UPDATE(subtract, old - data)
UPDATE(subtract_from, data - old)
UPDATE(subtract_if_enough, old >= data ? old - data : old)
UPDATE(subtract_to_zero, old - MIN(old, data))
UPDATE(increment, old >= data ? 0 : old + 1)
UPDATE(decrement, old == 0 || old > data ? data : old - 1)
UPDATE(signed_min, MIN((i64)old, (i64)data))
UPDATE(signed_max, MAX((i64)old, (i64)data))
UPDATE(unsigned_min, MIN(old, data))
UPDATE(unsigned_max, MAX(old, data))
UPDATE(and_bits, (old & data))
UPDATE(or_bits, old | data)
UPDATE(xor_bits, old ^ data)
UPDATE(mask_and_or, (old & ~data) | second)
UPDATE(exchange, data)
UPDATE(store_if_second, old == second ? data : old)
UPDATE(store_if_first, old == data ? second : old)
UPDATE(float_add, encode_float(float_type(), real(old) + real(data)))
UPDATE(float_min, real(data) < real(old) ? data : old)
UPDATE(float_max, real(data) > real(old) ? data : old)

struct atomic {
	update *model;
	bool is_float, has_second;
};

static u64 value_in(const u32 *v, unsigned vgpr)
{
	return sign_extend(read_pair(&v[vgpr]), bits);
}

/* Whether the waiting lanes, in some order, take the memory from value to final. */
static bool is_explained(const struct atomic *atomic, bool returns, const struct wave *wave,
			 u64 waiting, u64 value, u64 final)
{
	for (u64 rest = waiting; rest; rest &= rest - 1) {
		const u32 *v = wave->v[trailing_zeros(rest)];
		u64 next = atomic->model(value, value_in(v, DATA_VGPR), value_in(v, bits / 32));

		if ((!returns || value_in(v, RETURN_VGPR) == value) &&
		    is_explained(atomic, returns, wave, waiting ^ (rest & -rest),
				 sign_extend(next, bits), final))
			return true;
	}
	return !waiting && value == final;
}

static u64 random_operand(const struct atomic *atomic)
{
	if (atomic->is_float)
		return encode_float(float_type(), (double)random_below(2001) / 8 - 125);
	return random_value(bits == 32 ? &type_u32 : &type_u64);
}

static void put_value(u32 *v, unsigned vgpr, u64 value)
{
	write_pair(&v[vgpr], bits == 32 ? (u32)value | (u64)v[vgpr + 1] << 32 : value);
}

static void prepare(const struct atomic *atomic, struct wave *wave, unsigned number)
{
	unsigned slots = lanes >> number % 3, stride = random_below(lanes) | 1;

	randomise_wave(wave, number);
	for (unsigned lane = 0; lane < lanes; lane++)
		put_value(wave->v[lane], SLOT_VGPR, random_operand(atomic));
	for (unsigned lane = 0; lane < lanes; lane++) {
		unsigned slot = (lane * stride + number) & (slots - 1);
		u64 there = read_pair(&wave->v[slot][SLOT_VGPR]);

		wave->v[lane][ADDRESS_VGPR] = 8 * slot;
		for (unsigned vgpr = DATA_VGPR; vgpr <= bits / 32; vgpr += bits / 32)
			put_value(wave->v[lane], vgpr,
				  random_below(3) ? random_operand(atomic) : there);
	}
}

/* What the search explains is copied into the expected wave. All else must be unchanged. */
static void verify(const struct atomic *atomic, bool returns, const struct wave *after,
		   struct wave *expected)
{
	for (unsigned slot = 0; slot < lanes; slot++) {
		u64 first = value_in(expected->v[slot], SLOT_VGPR);
		u64 final = value_in(after->v[slot], SLOT_VGPR), visitors = 0;

		for (unsigned lane = 0; lane < lanes; lane++)
			if (is_active(expected, lane) &&
			    expected->v[lane][ADDRESS_VGPR] == 8 * slot)
				visitors |= UINT64_C(1) << lane;
		if (!is_explained(atomic, returns, after, visitors, first, final))
			mismatch("no order of the lanes %#" PRIx64 " turns %#" PRIx64
				 " into %#" PRIx64 " with the values returned",
				 visitors, first, final);
		put_value(expected->v[slot], SLOT_VGPR, final);
		if (returns && is_active(expected, slot))
			put_value(expected->v[slot], RETURN_VGPR,
				  value_in(after->v[slot], RETURN_VGPR));
	}
	expect_wave(after, expected);
}

static void check(const struct atomic *atomic, bool returns, const char *store, const char *code,
		  const char *load)
{
	static struct wave expected[ATOMIC_WAVES];

	if (!load_snippet("all_lanes\n%s\nwait_for_memory\nchosen_lanes\n%s\nwait_for_memory\n"
			  "all_lanes\n%s\nchosen_lanes",
			  store, code, load))
		return;
	for (unsigned i = 0; i < ATOMIC_WAVES; i++) {
		prepare(atomic, &expected[i], i);
		waves[i] = expected[i];
	}
	run_waves(ATOMIC_WAVES);
	for (unsigned i = 0; i < ATOMIC_WAVES; i++)
		verify(atomic, returns, &waves[i], &expected[i]);
}

static const char *return_operand(bool returns)
{
	return !returns ? "" : bits == 32 ? "v6," : "v[6:7],";
}

/* The kind is the letter before the width in the mnemonic. */
static void check_lds(const char *name, char kind, update *model)
{
	struct atomic atomic = { model, kind == 'f',
				 model == mask_and_or || model == store_if_first ||
					 model == store_if_second };
	const char *data = bits == 32 ? "v0" : "v[0:1]", *second = bits == 32 ? ", v1" : ", v[2:3]";

	for (int returns = model == exchange; returns <= 1; returns++)
		check(&atomic, returns, "ds_write_b64 OWN_SLOT, v[4:5]",
		      text("ds_%s%s_%c%u %s v8, %s%s", name, returns ? "_rtn" : "", kind, bits,
			   return_operand(returns), data, atomic.has_second ? second : ""),
		      "ds_read_b64 v[4:5], OWN_SLOT");
}

static void lds_atomics_take_effect_one_by_one(void)
{
	for (bits = 32; bits <= 64; bits *= 2) {
		check_lds("add", 'u', add);
		check_lds("sub", 'u', subtract);
		check_lds("rsub", 'u', subtract_from);
		check_lds("inc", 'u', increment);
		check_lds("dec", 'u', decrement);
		check_lds("min", 'i', signed_min);
		check_lds("max", 'i', signed_max);
		check_lds("min", 'u', unsigned_min);
		check_lds("max", 'u', unsigned_max);
		check_lds("min", 'f', float_min);
		check_lds("max", 'f', float_max);
		check_lds("and", 'b', and_bits);
		check_lds("or", 'b', or_bits);
		check_lds("xor", 'b', xor_bits);
		check_lds("mskor", 'b', mask_and_or);
		check_lds("wrxchg", 'b', exchange);
		if (gpu >= GFX11)
			check_lds("cmpstore", 'b', store_if_second);
		else
			check_lds("cmpst", 'b', store_if_first);
		if (bits == 32 || gpu_is_within(GFX90A, GFX950))
			check_lds("add", 'f', float_add);
		if (bits == 32 && gpu >= GFX12) {
			check_lds("cond_sub", 'u', subtract_if_enough);
			check_lds("sub_clamp", 'u', subtract_to_zero);
		}
	}
}

/* Before gfx12 the same bit makes an atomic return the old value and a load look past the first
 * cache. */
static void check_global(const char *name, update *model)
{
	struct atomic atomic = { model,
				 model == float_add || model == float_min || model == float_max,
				 model == store_if_second };
	const char *coherent = gpu >= GFX12		       ? "scope:SCOPE_DEV"
			       : gpu_is_within(GFX942, GFX950) ? "sc0"
							       : "glc";
	const char *returning = gpu >= GFX12 ? "th:TH_ATOMIC_RETURN" : coherent;
	const char *ending = atomic.is_float && gpu != GFX10 ? (bits == 32 ? "_f32" : "_f64")
			     : bits == 32		     ? ""
							     : "_x2";
	unsigned last_vgpr = bits / 32 * (atomic.has_second ? 2 : 1) - 1;
	int can_return = !(atomic.is_float && gpu == GFX908);

	for (int returns = 0; returns <= can_return; returns++)
		check(&atomic, returns, "global_store_dwordx2 OWN_SLOT, v[4:5], MEMORY",
		      text("global_atomic_%s%s %s v8, v[0:%u], MEMORY %s", name, ending,
			   return_operand(returns), last_vgpr, returns ? returning : ""),
		      text("global_load_dwordx2 v[4:5], OWN_SLOT, MEMORY %s", coherent));
	if (!atomic.is_float)
		check(&atomic, true, "global_store_dwordx2 OWN_SLOT, v[4:5], MEMORY",
		      text("flat_address v8\nflat_atomic_%s%s %s v[24:25], v[0:%u] %s", name,
			   ending, return_operand(true), last_vgpr, returning),
		      text("global_load_dwordx2 v[4:5], OWN_SLOT, MEMORY %s", coherent));
}

static void global_atomics_take_effect_one_by_one(void)
{
	for (bits = 32; bits <= 64; bits *= 2) {
		bool has_f64 = gpu_is_within(GFX90A, GFX950);

		check_global("add", add);
		check_global("sub", subtract);
		check_global("inc", increment);
		check_global("dec", decrement);
		check_global("smin", signed_min);
		check_global("smax", signed_max);
		check_global("umin", unsigned_min);
		check_global("umax", unsigned_max);
		check_global("and", and_bits);
		check_global("or", or_bits);
		check_global("xor", xor_bits);
		check_global("swap", exchange);
		check_global("cmpswap", store_if_second);
		if (bits == 32 ? gpu >= GFX908 && gpu != GFX10 : has_f64)
			check_global("add", float_add);
		if (bits == 32 && gpu >= GFX12) {
			check_global("cond_sub_u32", subtract_if_enough);
			check_global("sub_clamp_u32", subtract_to_zero);
		}
		if (gpu == GFX10) {
			check_global("fmin", float_min);
			check_global("fmax", float_max);
		} else if (bits == 32 ? gpu >= GFX11 : has_f64) {
			check_global("min", float_min);
			check_global("max", float_max);
		}
	}
}

int main(int argc, char **argv)
{
	static const struct check_list lists[] = {
		CHECKS(lds_atomics_take_effect_one_by_one),
		CHECKS(global_atomics_take_effect_one_by_one),
	};

	return run_checks(ASSEMBLY, lists, COUNT_OF(lists), argc, argv);
}
