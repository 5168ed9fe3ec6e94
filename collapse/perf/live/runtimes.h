/*
 * Has node, the JVM and Python name the code that they generate. COMMAND gets the flags for that
 * through its environment, so that they reach a script's interpreter and its children too. A JVM
 * that was already running is asked with jcmd. collapse/native reads the perf maps that result.
 */
#pragma once

#include <sys/types.h>

#include "collapse/perf/live/settings.h"
#include "collapse/perf/records/resolver.h"

/* A JVM that has been asked for its map. */
struct asked_jvm {
    pid_t jcmd; /* while that runs; otherwise 0 */
    int64_t asked_at;
    bool had_map; /* which is then not ours to remove */
};

/* With only the settings and the notes set, it has done nothing yet. */
struct runtimes {
    const struct live_settings *settings;
    struct notes *notes;
    enum runtime prepared; /* the one whose flags we have set */
    bool has_own_flags;    /* COMMAND itself asks for a map, which is then not ours to remove */
    MEMO(struct asked_jvm) jvms; /* by module */
    int64_t next_round;          /* when to look for JVMs again */
};

/* Before COMMAND starts. `words` end with NULL. */
void runtimes_prepare(struct runtimes *runtimes, char *const *words);

/*
 * Has each running JVM write its map. Call it all along without `waits`, and then once with. A JVM
 * is asked early as well as last, since it may exit first.
 */
void runtimes_ask_jvms(struct runtimes *runtimes, struct modules *modules, bool waits);

/*
 * Once all names have been read: removes the files that we have caused, unless under --keep, and
 * says what would show more of a target's own functions. `command` is COMMAND's pid.
 */
void runtimes_finish(struct runtimes *runtimes, struct resolver *resolver, pid_t command);
