/* Chooses the engine for a copy, and makes its queue on first need. */
#include "runtime/copy/sdma.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/copy/sdma_packets.h"
#include "runtime/signal/service_thread.h"

#define MAX_XGMI_ROUTES 16

/* A waiting lane's ring holds the most that its copies can take, however long they wait. */
#define READY_RING_SIZE ((size_t)8 << 20)
#define WAITING_RING_SIZE ((size_t)256 << 10)
#define MAX_WAITING_PACKETS 64

enum route {
	ROUTE_IN, /* from the host */
	ROUTE_OUT,
	FIRST_XGMI_ROUTE,
	ROUTE_COUNT = FIRST_XGMI_ROUTE + MAX_XGMI_ROUTES
};

struct sdma_lane {
	struct lane lane;
	struct sdma_ring ring;
	bool is_unavailable; /* the driver had no queue for it */
};

static struct sdma_lane *_Atomic lanes[KFD_MAX_DEVICES][ROUTE_COUNT][LANE_USES];

/*
 * The addresses decide, and not the agents that the caller names: LLVM's OpenMP names the GPU for
 * both sides of every copy. Within one GPU, a kernel is many times faster than SDMA.
 */
static struct agent *choose_gpu(const struct async_copy *async)
{
	const struct location *to = &async->copy.to.at, *from = &async->copy.from.at;
	bool is_within_one = from->vram_of == to->vram_of;

	if (!settings.use_sdma || (is_within_one && !async->insists_on_sdma))
		return NULL;
	return gpu_reaching(from, to);
}

/*
 * Peers in one hive are linked by xGMI, which only some engines may use (ROCr, amd_gpu_agent.cpp).
 */
static struct agent *xgmi_peer_of(const struct agent *gpu, const struct copy *copy)
{
	struct agent *other =
		copy->to.at.vram_of == gpu ? copy->from.at.vram_of : copy->to.at.vram_of;
	bool is_linked = other && other != gpu && gpu->node->hive_id &&
			 other->node->hive_id == gpu->node->hive_id;

	return is_linked ? other : NULL;
}

static enum route choose_route(const struct agent *gpu, const struct copy *copy)
{
	const struct agent *peer = xgmi_peer_of(gpu, copy);
	size_t xgmi_routes = min(gpu->node->sdma_xgmi_engines, MAX_XGMI_ROUTES);

	if (peer && xgmi_routes)
		return FIRST_XGMI_ROUTE + (peer->index - (peer->index > gpu->index)) % xgmi_routes;
	return copy->from.at.vram_of ? ROUTE_OUT : ROUTE_IN;
}

/* The driver recommends engines for each link. Where it names several, the routes take turns. */
static uint32_t recommended_engines(struct agent *gpu, const struct agent *peer, enum route route)
{
	const struct kfd_link *link;

	if (agent_find_link(gpu, peer, &link) != HSA_STATUS_SUCCESS || !link)
		return 0;

	uint32_t engines = link->sdma_engines & UINT32_MAX << min(gpu->node->sdma_engines, 31);
	size_t turn = (route - FIRST_XGMI_ROUTE) % max(__builtin_popcount(engines), 1);

	while (turn--)
		engines &= engines - 1;
	return engines;
}

/*
 * Left to itself, the driver gives out the engine with the lowest free queue of all processes.
 * Returns false if that could be one which must not do such copies.
 */
static bool choose_engine(struct agent *gpu, const struct copy *copy, enum route route,
			  struct sdma_engine *engine)
{
	const struct sdma_format *format = family_of(gpu)->sdma;
	bool can_choose =
		format->chooses_engines && kfd_minor_version() >= KFD_MINOR_SDMA_BY_ENGINE;

	if (route >= FIRST_XGMI_ROUTE) {
		uint32_t engines =
			can_choose ? recommended_engines(gpu, xgmi_peer_of(gpu, copy), route) : 0;

		*engine = (struct sdma_engine){ KFD_QUEUE_SDMA_XGMI, 0 };
		if (engines)
			*engine = (struct sdma_engine){ KFD_QUEUE_SDMA_BY_ENG_ID,
							(uint32_t)__builtin_ctz(engines) };
		return true;
	}
	if (can_choose && gpu->node->sdma_engines > 1) {
		*engine = (struct sdma_engine){ KFD_QUEUE_SDMA_BY_ENG_ID,
						format->engine_in ^ (route != ROUTE_IN) };
		return true;
	}
	*engine = (struct sdma_engine){ KFD_QUEUE_SDMA, 0 };
	return gpu->node->sdma_engines && (route == ROUTE_IN || !format->reserves_engine_in);
}

static struct sdma_lane *find_lane(const struct agent *gpu, enum route route, enum lane_use use)
{
	struct sdma_lane *_Atomic *place = &lanes[gpu->index][route][use];
	struct sdma_lane *lane = *place, *rival = NULL;

	if (lane)
		return lane;
	lane = calloc(1, sizeof(*lane));
	if (!lane)
		return NULL;
	lane_init(&lane->lane);
	if (atomic_compare_exchange_strong(place, &rival, lane))
		return lane;
	free(lane);
	return rival;
}

static void stop_lane(struct sdma_lane *lane)
{
	kfd_queue_destroy(&lane->ring.hardware);
	lane_stop(&lane->lane);
}

/* Nobody waits for the lane's progress, unless the host has to complete its copies. */
static void start_lane(struct sdma_lane *lane, struct agent *gpu, const struct copy *copy,
		       enum lane_use use)
{
	enum signal_use waiter = has_host_atomics(gpu) ? SIGNAL_FOR_POLLING : SIGNAL_FOR_SLEEPERS;
	struct sdma_engine engine;

	lane->is_unavailable =
		!choose_engine(gpu, copy, choose_route(gpu, copy), &engine) ||
		service_watch(NULL, NULL) != HSA_STATUS_SUCCESS ||
		lane_start(&lane->lane, gpu, waiter) != HSA_STATUS_SUCCESS ||
		sdma_ring_start(&lane->ring, gpu, engine,
				use == LANE_READY ? READY_RING_SIZE : WAITING_RING_SIZE);
	log_step("%s a copy queue on %s", lane->is_unavailable ? "could not create" : "created",
		 gpu->label);
	if (lane->is_unavailable)
		stop_lane(lane);
}

static bool can_wait_on(const struct agent *gpu, const struct async_copy *async)
{
	const struct sdma_format *format = family_of(gpu)->sdma;
	const struct copy *copy = &async->copy;

	return format->polls_reliably && async->after_count <= MAX_WAITS_ON_GPU &&
	       copy->rows * copy->slices <=
		       MAX_WAITING_PACKETS / (copy->width / format->max_copy + 1);
}

static enum lane_answer offer_copy(struct sdma_lane *lane, struct async_copy *async)
{
	struct signal *completion = async->completion;

	if (lane->is_unavailable || !lane_suits(&lane->lane, async))
		return LANE_DECLINED;
	if (lane_add(&lane->lane, async) != HSA_STATUS_SUCCESS)
		return LANE_FAILED;
	if (is_observed())
		lane_report(&lane->lane, async, "a copy engine",
			    async->copy.from.at.vram_of ? "copies out" : "copies in",
			    &completion->copy_start, &completion->copy_end);
	sdma_write_copy(&lane->ring, &lane->lane, async);
	return LANE_TOOK_IT;
}

enum lane_answer sdma_copy(struct async_copy *async)
{
	struct agent *gpu = choose_gpu(async);
	enum lane_use use = async->after_count ? LANE_WAITING : LANE_READY;

	if (!gpu || (use == LANE_WAITING && !can_wait_on(gpu, async)))
		return gpu ? LANE_DECLINED : LANE_UNFIT;

	struct sdma_lane *lane = find_lane(gpu, choose_route(gpu, &async->copy), use);

	if (!lane)
		return LANE_DECLINED;
	lock_acquire(&lane->lane.lock);
	if (!lane->lane.gpu && !lane->is_unavailable)
		start_lane(lane, gpu, &async->copy, use);

	enum lane_answer answer = offer_copy(lane, async);

	lock_release(&lane->lane.lock);
	return answer == LANE_DECLINED && use == LANE_READY ? LANE_UNFIT : answer;
}

void sdma_stop(struct agent *gpu)
{
	for (size_t route = 0; route < ROUTE_COUNT; route++)
		for (size_t use = 0; use < LANE_USES; use++) {
			struct sdma_lane *lane =
				atomic_exchange(&lanes[gpu->index][route][use], NULL);

			if (lane)
				stop_lane(lane);
			free(lane);
		}
}
