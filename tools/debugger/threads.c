/* Lanes as a programmer knows them: by the thread's index in its block, and the block's. */
#include <ctype.h>

#include "tools/debugger/debugger.h"

/* Whether the text begins with the word and a number, so that a function may have that name. */
static bool begins_index(const char *text, const char *word)
{
	size_t length = strlen(word);

	return !strncasecmp(text, word, length) && text[length] && strchr(" \t(", text[length]) &&
	       isdigit((unsigned char)text[length + strspn(text + length, " \t(")]);
}

bool begins_threads(const char *text)
{
	return begins_index(text, "thread") || begins_index(text, "block");
}

static const char *parse_index(const char *text, struct index *index)
{
	bool has_parenthesis = *text == '(';
	uint64_t number;

	*index = (struct index){ .is_given = true };
	text = skip_spaces(text + has_parenthesis);
	for (size_t i = 0; i < COUNT_OF(index->xyz); i++) {
		if (!read_number(&text, &number) || number > UINT32_MAX)
			refuse("a thread or a block is X[,Y[,Z]], as in `thread 5 block 2,1`");
		index->xyz[i] = (uint32_t)number;
		text = skip_spaces(text);
		if (*text != ',' || i + 1 == COUNT_OF(index->xyz))
			break;
		text = skip_spaces(text + 1);
	}
	return skip_spaces(text + (has_parenthesis && *text == ')'));
}

const char *parse_threads(const char *text, struct threads *threads)
{
	for (;;) {
		if (!strncmp(text, "of ", strlen("of ")))
			text = skip_spaces(text + strlen("of "));
		if (begins_index(text, "thread"))
			text = parse_index(skip_spaces(text + strlen("thread")), &threads->thread);
		else if (begins_index(text, "block"))
			text = parse_index(skip_spaces(text + strlen("block")), &threads->block);
		else
			return text;
	}
}

static bool find_item(uint64_t wave, uint32_t lane, hsalite_debug_item *item)
{
	*item = (hsalite_debug_item){ .size = sizeof(*item) };
	return hsalite_debug_work_item(debugger.session, wave, lane, item) == HSA_STATUS_SUCCESS;
}

static bool index_admits(const struct index *index, const uint32_t xyz[3])
{
	return !index->is_given || !memcmp(index->xyz, xyz, sizeof(index->xyz));
}

uint64_t lanes_of_threads(const hsalite_debug_wave *wave, const struct threads *threads)
{
	hsalite_debug_item item;

	if (threads->block.is_given &&
	    !(wave->knows_dispatch && index_admits(&threads->block, wave->group)))
		return 0;
	if (!threads->thread.is_given)
		return UINT64_MAX;
	for (uint32_t lane = 0; lane < wave->lanes && find_item(wave->id, lane, &item); lane++)
		if (index_admits(&threads->thread, item.local))
			return lane_bit(lane);
	return 0;
}

void print_threads(const struct threads *threads)
{
	const uint32_t *thread = threads->thread.xyz, *block = threads->block.xyz;

	if (threads->thread.is_given)
		printf("thread (%u, %u, %u)%s", thread[0], thread[1], thread[2],
		       threads->block.is_given ? " of " : "");
	if (threads->block.is_given)
		printf("block (%u, %u, %u)", block[0], block[1], block[2]);
}

void show_lane(const hsalite_debug_wave *wave)
{
	struct threads threads = { .thread.is_given = true, .block.is_given = true };
	hsalite_debug_item item;

	printf("Lane %u of wave %" PRIu64 ", %s", debugger.lane, wave->id,
	       wave->exec & lane_bit(debugger.lane) ? "active" : "inactive");
	if (find_item(wave->id, debugger.lane, &item)) {
		memcpy(threads.thread.xyz, item.local, sizeof(item.local));
		memcpy(threads.block.xyz, item.group, sizeof(item.group));
		fputs(": ", stdout);
		print_threads(&threads);
	}
	putchar('\n');
}

static void choose_lane(const hsalite_debug_wave *wave, uint32_t lane)
{
	debugger.lane = lane;
	debugger.is_lane_chosen = true;
	show_lane(wave);
}

void command_lane(const char *text)
{
	hsalite_debug_wave wave = selected_wave();
	uint64_t lane = *text ? evaluate_number(text) : debugger.lane;

	if (lane >= wave.lanes)
		refuse("the wave has lanes 0 to %u", wave.lanes - 1);
	if (*text)
		choose_lane(&wave, (uint32_t)lane);
	else
		show_lane(&wave);
}

/* Several launches may have a thread of that index, and the selected wave's comes first. */
static uint64_t find_threads(const struct threads *threads, hsalite_debug_wave *found)
{
	hsalite_debug_wave wave, selected;
	bool has_selected = find_wave(debugger.wave, &selected);
	uint64_t found_lanes = 0;

	for (uint32_t i = 0; wave_at(i, &wave); i++) {
		uint64_t lanes = lanes_of_threads(&wave, threads);

		if (lanes && (!found_lanes || (has_selected && is_same_launch(&wave, &selected)))) {
			*found = wave;
			found_lanes = lanes;
		}
	}
	return found_lanes;
}

void command_thread(const char *text)
{
	struct threads threads = { .thread.is_given = true };
	hsalite_debug_wave wave;

	if (!*text) {
		command_lane(text);
		return;
	}
	if (!begins_threads(text))
		text = parse_index(text, &threads.thread);
	expect_end(parse_threads(text, &threads));
	if (!threads.block.is_given) {
		wave = selected_wave();
		threads.block.is_given = true;
		memcpy(threads.block.xyz, wave.group, sizeof(wave.group));
	}

	uint64_t lanes = find_threads(&threads, &wave);

	if (!lanes)
		refuse("no wave on a GPU has that thread: it has ended, has yet to start, or lies "
		       "outside the grid. `info waves` lists the blocks that are there");
	if (wave.id != debugger.wave) {
		select_wave(&wave);
		debugger.lane = first_lane(lanes);
		show_selected_wave(&wave);
	}
	choose_lane(&wave, first_lane(lanes));
}
