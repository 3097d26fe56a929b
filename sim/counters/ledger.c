/*
 * A kernel's file is written anew after each of its dispatches, so the counts survive a program
 * that aborts or is killed, and the file does not grow with the number of launches.
 */
#include "counters/ledger.h"
#include "counters/profile_file.h"
#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct account {
	struct profile sum; /* first, so that a profile can be the key of a search */
	char *path;
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *accounts;

/* The parent's files have the parent's counts. */
static void forget_accounts(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	accounts = NULL;
}

static void prepare_for_forks(void)
{
	pthread_atfork(NULL, NULL, forget_accounts);
}

static int compare_accounts(const void *a, const void *b)
{
	return profile_compare(a, b);
}

static _Noreturn void fail_to_keep(const char *path)
{
	rule_broken(NO_RULE, "cannot keep the counters in %s: %s. Set TMPDIR to a place with room",
		    path, strerror(errno));
}

static struct account *open_account(struct profile *first)
{
	struct account *account = must(malloc(sizeof(*account)));
	int file;

	account->sum = *first;
	first->lines = NULL;
	first->line_count = 0;
	if (asprintf(&account->path, "%s/" PROFILE_FILE_PREFIX "XXXXXX", run_root()) < 0)
		must(NULL);
	file = mkostemp(account->path, O_CLOEXEC);
	if (file < 0)
		fail_to_keep(account->path);
	close(file);
	must(tsearch(account, &accounts, compare_accounts));
	return account;
}

/*
 * In one call and over the old bytes, so that a process which ends meanwhile leaves a whole file.
 */
static void save_account(const struct account *account)
{
	char *bytes = NULL;
	size_t size = 0;
	FILE *stream = must(open_memstream(&bytes, &size));
	int file;

	profile_write(stream, &account->sum);
	if (fclose(stream) != 0)
		must(NULL);
	file = open(account->path, O_WRONLY | O_CLOEXEC);
	if (file < 0)
		fail_to_keep(account->path);
	errno = ENOSPC; /* a short write sets none */
	if (write(file, bytes, size) != (ssize_t)size)
		fail_to_keep(account->path);
	close(file);
	free(bytes);
}

void ledger_enter(struct profile *profile)
{
	pthread_once(&once, prepare_for_forks);
	pthread_mutex_lock(&lock);

	struct account **known = tfind(profile, &accounts, compare_accounts);
	struct account *account = known ? *known : open_account(profile);

	if (known && !profile_absorb(&account->sum, profile))
		must(NULL);
	save_account(account);
	pthread_mutex_unlock(&lock);
}
