/*
 * The call tree, the one model between all input and all output.
 *
 * Nodes lie in one array in which a parent precedes its children, so totals take one backward
 * pass and nothing needs to recurse. A node may have no weight in or under it: skip those.
 */
#pragma once

#include "common/base/names.h"
#include "common/profile/account.h"
#include "common/profile/clock.h"

typedef uint32_t node_id;

/* Stands above every stack. It has no name, and is its own parent. */
#define TREE_ROOT 0

#define NO_NODE UINT32_MAX

struct node {
    node_id parent;
    name_id name;
    weight_t self; /* the weight of the stack that ends here; in a differential, its AFTER */
} __attribute__((packed, aligned(8)));

/* A stretch of input that had one stack throughout. */
struct run {
    node_id leaf;
    weight_t weight;
    weight_t before;
};

/* When a part of a node's own weight fell. What no moment accounts for has no time. */
struct moment {
    int64_t time;    /* in ns, and never negative */
    uint64_t weight; /* whole, and never 0 */
    node_id node;
    bool is_span; /* the weight is in ns, and runs from the time on */
};

typedef ARRAY(struct moment) moment_list;
typedef ARRAY(name_id) name_list;
typedef ARRAY(node_id) node_list;
typedef ARRAY(weight_t) weight_list;

/* What the weights count, and which clock the times are on. Each is a word, or empty. */
struct units {
    char weight[64]; /* "ns", "cycles", "bytes" */
    char clock[32];
    bool is_stated; /* in the folded text that was read, or that is to be written */
};

struct tree {
    struct names names;
    ARRAY(struct node) nodes;
    struct index children;

    /* These three are set before any weight is added. */
    bool is_differential;
    bool keeps_order;
    bool keeps_times;

    struct units units;
    struct account account;

    /*
     * Of a differential that folded-compare has judged: the functions whose self weight changed by
     * more than noise. A tree that is made from this one is not judged, since its names may differ.
     */
    bool is_judged;
    struct names changed;

    ARRAY(weight_t) before; /* of a differential; read it with tree_before() */
    ARRAY(struct run) runs; /* where order is kept: all weight again, in the order it came */
    moment_list moments;    /* where times are kept, in no order */
};

/* Which of a node's weights is meant. Only a differential has the second. */
enum column {
    COLUMN_SELF,
    COLUMN_BEFORE,
};

void tree_init(struct tree *tree);

/* An empty tree that keeps what `model` keeps, with its units and its account. */
void tree_init_like(struct tree *tree, const struct tree *model);
void tree_deinit(struct tree *tree);

/* Interns a frame's name, with each ';' made a ':' and each line feed a blank. */
name_id tree_intern(struct tree *tree, struct str name);

/* Finds or adds a node. */
node_id tree_child(struct tree *tree, node_id parent, name_id name);

/* Adds to the weight of the stack that ends at `leaf`. */
void tree_add(struct tree *tree, node_id leaf, weight_t weight);
void tree_add_pair(struct tree *tree, node_id leaf, weight_t before, weight_t after);

/* Takes back all weight, with its order and its times. Names and nodes stay valid. */
void tree_drop_weights(struct tree *tree);

static inline size_t tree_size(const struct tree *tree)
{
    return tree->nodes.count;
}

static inline node_id tree_parent(const struct tree *tree, node_id node)
{
    return tree->nodes.items[node].parent;
}

static inline name_id tree_name(const struct tree *tree, node_id node)
{
    return tree->nodes.items[node].name;
}

static inline struct str tree_text(const struct tree *tree, node_id node)
{
    return names_text(&tree->names, tree_name(tree, node));
}

static inline weight_t tree_self(const struct tree *tree, node_id node)
{
    return tree->nodes.items[node].self;
}

static inline weight_t tree_before(const struct tree *tree, node_id node)
{
    return node < tree->before.count ? tree->before.items[node] : 0;
}

static inline weight_t tree_weight(const struct tree *tree, node_id node, enum column column)
{
    return column == COLUMN_SELF ? tree_self(tree, node) : tree_before(tree, node);
}

/* Whether a stack with some weight ends at the node. */
static inline bool tree_ends_stack(const struct tree *tree, node_id node)
{
    return tree_self(tree, node) || tree_before(tree, node);
}

/* Replaces `path` with the names on the way to `leaf`, outermost first. */
void tree_path(const struct tree *tree, node_id leaf, name_list *path);

/* Each node's weight with its descendants'. If any overflows, the root's does. Caller frees. */
weight_t *tree_totals(const struct tree *tree, enum column column);

/* The weight of all stacks. It is exact even past WEIGHT_OVERFLOW, so shares can be taken of it. */
weight_t tree_sum(const struct tree *tree, enum column column);

/* Multiplies every weight, to change to a smaller unit. */
void tree_multiply(struct tree *tree, uint64_t factor);

/*
 * Every node's children, for walking down the tree. The children of node n lie in `nodes`, from
 * first[n] up to first[n + 1].
 */
struct branches {
    uint32_t *first;
    node_id *nodes;
};

void branches_init(struct branches *branches, const struct tree *tree);
void branches_deinit(struct branches *branches);

/* Adds all of `from` to `into`. */
void tree_merge(struct tree *into, const struct tree *from);

/*
 * Adds the weight of each node n of `from` to the node images[n] of `into`, or nowhere for
 * NO_NODE. Order and times are kept. This is the second half of any operation that reshapes a tree.
 */
void tree_transfer(struct tree *into, const struct tree *from, const node_id *images);

/* The same within one tree, not a differential. `images` covers its first `count` nodes. */
void tree_move(struct tree *tree, const node_id *images, size_t count);

static inline int64_t moment_end(const struct moment *moment)
{
    return moment->time + (moment->is_span ? (int64_t)moment->weight : 0);
}

/* Whether the moment starts and ends within the range of times. */
static inline bool moment_is_valid(const struct moment *moment)
{
    return moment->time >= 0 &&
           (!moment->is_span || moment->weight <= (uint64_t)(INT64_MAX - moment->time));
}

/* As tree_multiply(). The weight then counts no ns, so a span becomes an instant. */
void moment_multiply(struct moment *moment, uint64_t factor);

/* For qsort(): by time, and in the same order whatever order they were added in. */
int moment_compare(const void *left, const void *right);

/* From the first time to the last. A tree with no moments gives zero for both. */
struct interval tree_extent(const struct tree *tree);

/* Sorts the moments, and rebuilds the runs in that order. Weight that has no time comes last. */
void tree_order_by_time(struct tree *tree);

void tree_drop_times(struct tree *tree);
