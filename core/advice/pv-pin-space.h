/* What further pins can do to the placement of a study. A *label* is a device scope that such a pin may have.
 * What each does is learnt from the rule placer itself, by pinning the whole graph with it. */
#pragma once

#include "core/base/pv-progress-sink.h"
#include "core/place/pv-scope-tree.h"
#include "core/study/pv-study.h"

typedef guint8 PvSpecId;

#define PV_NO_LABEL 0

/* In place of a device: the label would cause an error, or go against what the user has asked for. */
#define PV_BARRED G_MAXUINT8

/* How a node's label bears on the device of its group. */
typedef enum
{
  PV_INFLUENCE_EQUAL,             /* all such labels have to agree */
  PV_INFLUENCE_ANCHOR,            /* a variable or the like */
  PV_INFLUENCE_YIELDING,          /* it counts only if no anchor has one */
  PV_INFLUENCE_FOLLOWS_CONSUMERS, /* it is alone, and without a label goes after its neighbours */
  PV_INFLUENCE_FOLLOWS_INPUT,
} PvPinInfluence;

typedef struct
{
  const PvStudy *study;
  PvScopeTree *tree;
  PvDeviceSet usable;
  GPtrArray *specs;     /* by label; interned */
  guint n_exact;        /* labels from 1 to this name the device of 1 less */
  guint8 **outcomes;    /* by label, then by node: its device if its whole group has that label */
  PvDeviceSet *allowed; /* by node */
  guint8 *influences;   /* by node */
  guint *leaders;       /* by group: the member whose label is most likely to move the others */
  PvArena *arena;
} PvPinSpace;

/* Any thread. A new space, which borrows @study. The study's placement must have no errors. Work may be moved
 * only to the @usable devices. Fails only if
 * @progress, which may be NULL, cancels it. */
PvPinSpace *pv_pin_space_new (const PvStudy *study, PvDeviceSet usable, PvProgressSink *progress,
                              GError **error);

void pv_pin_space_free (PvPinSpace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPinSpace, pv_pin_space_free)

/* The device that a follower without a label goes to, if the nodes are on @devices. */
guint pv_pin_space_follow (const PvPinSpace *self, guint node, const guint8 *devices);

/* A new array of PvPin, the outer first, from the @labels of the scopes. */
GArray *pv_pin_space_list_pins (const PvPinSpace *self, const PvSpecId *labels);

/* A new document: the study's, with @pins, an array of PvPin, after its own. */
PvDocument *pv_study_add_pins (const PvStudy *study, const GArray *pins);

/* A new placement: what the rule placer does if @pins, an array of PvPin, follow the study's own. */
PvPlacement *pv_study_place_with (const PvStudy *study, const GArray *pins);

/* Whether the node is placed, and where it may be. */
static inline gboolean
pv_pin_space_allows (const PvPinSpace *self, const PvPlacement *placement, guint node)
{
  return placement->devices[node] != PV_NONE
         && (self->allowed[node] & PV_DEVICE_BIT (placement->devices[node]));
}

/* Whether every node is placed, and where it may be. */
gboolean pv_pin_space_allows_all (const PvPinSpace *self, const PvPlacement *placement);

/* For a workload with given costs: fills the GPUs in turn with whole scopes and their gradients, and sets the
 * @labels, one for each scope. A scope that does not fit is split if it takes more than the share @grain of a
 * GPU. */
void pv_pin_space_pack (const PvPinSpace *self, double grain, PvSpecId *labels);

/* A new array of PvPin: few pins under which the rule placer gives the tasks of @wanted their devices. */
GArray *pv_pin_space_cover (const PvPinSpace *space, const PvSchedule *wanted);

/* A new array of PvPin: few pins under which the rule placer gives the nodes their @wanted devices. Those are
 * by node, and PV_NONE where it does not matter. */
GArray *pv_pin_space_cover_nodes (const PvPinSpace *space, const guint *wanted);

/* Removes from @pins, an array of PvPin, those that the devices of the tasks do not depend on. */
void pv_pin_space_prune (const PvPinSpace *self, GArray *pins);
