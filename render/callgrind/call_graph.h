/* The call tree as callgrind sees a profile: the cost of each line, and of each call from it. */
#pragma once

#include "common/profile/tree.h"

enum name_kind {
    NAME_OBJECT,
    NAME_FILE,
    NAME_FUNCTION, /* "NAME\nOBJECT", since KCachegrind tells functions apart by this id alone */
    NAME_KINDS,
};

/* A function as callgrind knows it: an id in each of the graph's tables of names. */
struct source_function {
    name_id names[NAME_KINDS];
};

/* Where in the program a frame is. A line or an address that the frame lacks is 0. */
struct source_site {
    uint32_t function; /* an index into the graph's functions */
    uint32_t line;
    uint64_t address;
};

/* In place of a callee: the cost is the line's own. */
#define NO_CALLEE UINT32_MAX

struct cost_place {
    struct source_site site;
    uint64_t callee; /* as wide as the address, since padding would get into a key */
};

struct cost {
    struct cost_place place;
    weight_t weights[2]; /* for each enum column */
};

struct call_graph {
    bool has_objects; /* some function names its module */
    bool has_addresses;

    struct names names[NAME_KINDS];
    ARRAY(struct source_function) functions;
    ARRAY(struct source_site) sites; /* by the id of a frame's name in the tree */
    ARRAY(struct cost) costs;        /* by function, then by line and address */
};

/*
 * Readers take a function's inclusive cost to be that of the calls to it. So a call to a function
 * that is already on the stack costs nothing, and where a stack's root is also called elsewhere,
 * one more function, "[root]", calls all the roots.
 */
void call_graph_init(struct call_graph *graph, const struct tree *tree);
void call_graph_deinit(struct call_graph *graph);
