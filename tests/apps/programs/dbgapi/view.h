/* All that ROCdbgapi says of a stopped wave, held against the kernel's marks and against debug.h.
 */
#ifndef HSALITE_TESTS_APPS_DBGAPI_VIEW_H
#define HSALITE_TESTS_APPS_DBGAPI_VIEW_H

#include <hsalite/debug.h>

#include <map>
#include <set>

#include "client.h"
#include "marks.h"

using words = std::vector<uint32_t>;

struct view {
	uint64_t pc, exec, lds_aperture, scratch_aperture;
	size_t lanes;
	std::map<std::string, words> registers; /* a vector register has a word for each lane */
	words lds, stack_marks;

	uint32_t mark() const
	{
		return registers.at("v40")[0];
	}
};

static amd_dbgapi_register_id_t find_register(amd_dbgapi_wave_id_t wave, const char *name)
{
	for (auto id : list(amd_dbgapi_wave_register_list, wave)) {
		if (ask_text(amd_dbgapi_register_get_info, id, AMD_DBGAPI_REGISTER_INFO_NAME) ==
		    name)
			return id;
	}
	fprintf(stderr, "ROCdbgapi knows no register %s\n", name);
	exit(1);
}

static words read_register(amd_dbgapi_wave_id_t wave, amd_dbgapi_register_id_t id)
{
	auto size = ask<uint64_t>(amd_dbgapi_register_get_info, id, AMD_DBGAPI_REGISTER_INFO_SIZE);
	words value(size / 4);

	CALL(amd_dbgapi_read_register(wave, id, 0, size, value.data()));
	return value;
}

/* By its number in DWARF, from LLVM's AMDGPUUsage. */
enum dwarf_space {
	GENERIC = 1,
	LOCAL = 3,
	PRIVATE_LANE = 5
};

static amd_dbgapi_address_space_id_t space_of(amd_dbgapi_wave_id_t wave, dwarf_space number)
{
	amd_dbgapi_address_space_id_t space;

	CALL(amd_dbgapi_dwarf_address_space_to_address_space(
		ASK_WAVE(amd_dbgapi_architecture_id_t, wave, ARCHITECTURE), number, &space));
	return space;
}

static words read_words(amd_dbgapi_wave_id_t wave, dwarf_space space, uint32_t lane,
			uint64_t address, size_t count)
{
	words value(count);
	amd_dbgapi_size_t size = count * 4;

	CALL(amd_dbgapi_read_memory(ASK_WAVE(amd_dbgapi_process_id_t, wave, PROCESS), wave, lane,
				    space_of(wave, space), address, &size, value.data()));
	CHECK_EQUAL(size, count * 4);
	return value;
}

static uint64_t aperture_of(amd_dbgapi_wave_id_t wave, dwarf_space space)
{
	uint64_t address, contiguous;

	CALL(amd_dbgapi_convert_address_space(wave, 0, space_of(wave, space), 0,
					      space_of(wave, GENERIC), &address, &contiguous));
	return address;
}

static view view_of(amd_dbgapi_wave_id_t wave)
{
	view seen;

	seen.pc = ASK_WAVE(uint64_t, wave, PC);
	seen.exec = ASK_WAVE(uint64_t, wave, EXEC_MASK);
	seen.lanes = ASK_WAVE(size_t, wave, LANE_COUNT);
	seen.lds_aperture = aperture_of(wave, LOCAL);
	seen.scratch_aperture = aperture_of(wave, PRIVATE_LANE);
	for (auto id : list(amd_dbgapi_wave_register_list, wave))
		seen.registers[ask_text(amd_dbgapi_register_get_info, id,
					AMD_DBGAPI_REGISTER_INFO_NAME)] = read_register(wave, id);
	seen.lds = read_words(wave, LOCAL, 0, 0, ITEMS);
	for (uint32_t lane = 0; lane < seen.lanes; lane++)
		seen.stack_marks.push_back(
			read_words(wave, PRIVATE_LANE, lane, seen.registers.at("v43")[lane], 1)[0]);
	return seen;
}

static void check_marks(const view &seen, uint32_t x, uint32_t y, uint32_t index_in_group)
{
	CHECK_EQUAL(seen.exec, UINT64_MAX >> (64 - seen.lanes));
	CHECK_EQUAL(seen.registers.at("s40")[0], SCALAR_MARK);
	CHECK_EQUAL(seen.registers.at("m0")[0], M0_MARK);
	CHECK_EQUAL(seen.registers.at("vcc")[0], VCC_MARK);
	for (uint32_t item = 0; item < ITEMS; item++)
		CHECK_EQUAL(seen.lds[item], MARK(x, y, item));
	for (uint32_t lane = 0; lane < seen.lanes; lane++) {
		uint32_t mark = MARK(x, y, index_in_group * seen.lanes + lane);

		CHECK_EQUAL(seen.registers.at("v40")[lane], mark);
		CHECK_EQUAL(seen.stack_marks[lane], ~mark);
		if (seen.registers.count("a3"))
			CHECK_EQUAL(seen.registers.at("a3")[lane], mark);
	}
}

/* The comparison with debug.h */

static uint64_t our_register(hsalite_debug *session, uint64_t wave, hsalite_register kind,
			     uint32_t number = 0, uint32_t lane = 0)
{
	uint64_t value;

	CALL(hsalite_debug_read_register(session, wave, kind, number, lane, &value));
	return value;
}

static std::set<std::string> disagreements;

/* The run goes on, since one wrong offset is best understood from all that it moves. */
static void check_same(const std::string &name, uint64_t ours, uint64_t theirs)
{
	if (ours != theirs && disagreements.insert(name).second)
		fprintf(stderr, "%s is %#lx in debug.h, and %#lx in ROCdbgapi\n", name.c_str(),
			ours, theirs);
}

static void compare_numbered(hsalite_debug *session, uint64_t wave, const view &theirs,
			     const std::string &letter, hsalite_register kind, uint32_t count)
{
	check_same("whether there is " + letter + std::to_string(count), false,
		   theirs.registers.count(letter + std::to_string(count)));
	for (uint32_t number = 0; number < count; number++) {
		std::string name = letter + std::to_string(number);

		check_same("whether there is " + name, true, theirs.registers.count(name));
		if (!theirs.registers.count(name))
			continue;
		const words &value = theirs.registers.at(name);

		for (uint32_t lane = 0; lane < value.size(); lane++)
			check_same(name, our_register(session, wave, kind, number, lane),
				   value[lane]);
	}
}

/* On gfx9, VCC is the wave's last two SGPRs. ROCdbgapi also has it by their numbers. */
static void compare_sgprs(hsalite_debug *session, const hsalite_debug_wave &wave, view theirs)
{
	for (uint32_t half = 0; half < 2 && !strncmp(wave.processor, "gfx9", 4); half++) {
		std::string name = "s" + std::to_string(wave.sgprs + half);

		check_same(name,
			   our_register(session, wave.id, HSALITE_REGISTER_VCC) >> 32 * half & ~0u,
			   theirs.registers.at(name)[0]);
		theirs.registers.erase(name);
	}
	compare_numbered(session, wave.id, theirs, "s", HSALITE_REGISTER_SGPR, wave.sgprs);
}

/* ROCdbgapi shows these as they were before the trap, and debug.h as they are. */
constexpr uint32_t STATUS_PRIV = 1 << 5, STATUS_HALT = 1 << 13, STATUS_SKIP_EXPORT = 1 << 18,
		   STATE_PRIV_HALT = 1 << 14;
/* On gfx12, it sets this in a wave that has never trapped, even in a core file. */
constexpr uint32_t TTMP8_DEBUG_MARK = 1u << 31;

static void compare_named(hsalite_debug *session, uint64_t wave, const view &theirs)
{
	bool is_gfx12 = theirs.registers.count("state_priv");
	const struct {
		const char *name;
		hsalite_register kind;
		uint32_t number, hidden;
	} registers[] = {
		{ "exec", HSALITE_REGISTER_EXEC, 0, 0 },
		{ "vcc", HSALITE_REGISTER_VCC, 0, 0 },
		{ "m0", HSALITE_REGISTER_M0, 0, 0 },
		{ "mode", HSALITE_REGISTER_MODE, 0, 0 },
		{ "status", HSALITE_REGISTER_STATUS, 0,
		  STATUS_PRIV | (is_gfx12 ? 0 : STATUS_HALT | STATUS_SKIP_EXPORT) },
		{ "trapsts", HSALITE_REGISTER_TRAPSTS, 0, 0 },
		{ "state_priv", HSALITE_REGISTER_STATE_PRIV, 0, STATE_PRIV_HALT },
		{ "excp_flag_priv", HSALITE_REGISTER_EXCP_FLAG_PRIV, 0, 0 },
		{ "excp_flag_user", HSALITE_REGISTER_EXCP_FLAG_USER, 0, 0 },
		{ "trap_ctrl", HSALITE_REGISTER_TRAP_CTRL, 0, 0 },
		/* The other ttmps hold each debugger's own id for the wave, and its stop. */
		{ "ttmp8", HSALITE_REGISTER_TTMP, 8, is_gfx12 ? TTMP8_DEBUG_MARK : 0 },
		{ "ttmp9", HSALITE_REGISTER_TTMP, 9, 0 },
		{ "ttmp13", HSALITE_REGISTER_TTMP, 13, 0 },
	};

	for (const auto &each : registers) {
		uint64_t ours;
		bool exists = !hsalite_debug_read_register(session, wave, each.kind, each.number, 0,
							   &ours);

		check_same(std::string("whether there is ") + each.name, exists,
			   theirs.registers.count(each.name));
		if (!exists || !theirs.registers.count(each.name))
			continue;
		const words &value = theirs.registers.at(each.name);
		uint64_t whole = value[0] | (value.size() > 1 ? (uint64_t)value[1] << 32 : 0);

		check_same(each.name, ours & ~(uint64_t)each.hidden,
			   whole & ~(uint64_t)each.hidden);
	}
}

static void compare(hsalite_debug *session, const hsalite_debug_wave &wave, const view &theirs)
{
	words lds(ITEMS);

	check_same("the PC", wave.pc, theirs.pc);
	check_same("the number of lanes", wave.lanes, theirs.lanes);
	check_same("the aperture of LDS", wave.lds_aperture, theirs.lds_aperture);
	check_same("the aperture of scratch", wave.scratch_aperture, theirs.scratch_aperture);
	compare_sgprs(session, wave, theirs);
	compare_numbered(session, wave.id, theirs, "v", HSALITE_REGISTER_VGPR, wave.vgprs);
	compare_numbered(session, wave.id, theirs, "a", HSALITE_REGISTER_AGPR, wave.agprs);
	compare_named(session, wave.id, theirs);
	CALL(hsalite_debug_read_memory(session, HSALITE_SPACE_LDS, wave.id, 0, 0, lds.data(),
				       ITEMS * 4));
	CHECK(lds == theirs.lds);
	for (uint32_t lane = 0; lane < wave.lanes; lane++) {
		uint32_t word;

		CALL(hsalite_debug_read_memory(session, HSALITE_SPACE_SCRATCH, wave.id, lane,
					       theirs.registers.at("v43")[lane], &word, 4));
		check_same("a word of scratch", word, theirs.stack_marks[lane]);
	}
}

#endif
