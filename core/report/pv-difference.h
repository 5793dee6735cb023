/* How one placement differs from another. Nodes and devices are matched by name, so the graph and the machine
 * may have been edited in between. */
#pragma once

#include "core/study/pv-study.h"

/* Immutable. */
typedef struct
{
  PvStudy *before;
  PvStudy *after;
  GArray *moved;   /* guint: nodes of @after */
  GArray *added;   /* guint: nodes of @after */
  GArray *removed; /* guint: nodes of @before */
} PvDifference;

/* Any thread. A new difference, which keeps both studies alive. */
PvDifference *pv_difference_new (PvStudy *before, PvStudy *after);

PvDifference *pv_difference_ref (PvDifference *self);
void pv_difference_unref (PvDifference *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvDifference, pv_difference_unref)

/* Whether the step copies fewer bytes afterwards, with no more placement errors. */
gboolean pv_difference_is_saving (const PvDifference *self);

/* A new text on what the change would do to the step: "+2 copies, +1.1 MB", "no kernel there" or "cannot be
 * placed". */
char *pv_difference_dup_preview (const PvDifference *self);

/* A new text on what the step would take afterwards: "predicted 12.3 ms", "predicted at least 12.3 ms",
 * "predicted not to fit", or "" if there is no prediction. */
char *pv_difference_dup_forecast (const PvDifference *self);

/* Whether no node has moved, and the step copies as much as it did. */
gboolean pv_difference_is_empty (const PvDifference *self);

/* A new text such as "12 nodes moved, +2 copies, +1.1 MB". */
char *pv_difference_dup_summary (const PvDifference *self);

typedef enum
{
  PV_UNIT_COUNT,
  PV_UNIT_BYTES,
  PV_UNIT_NANOSECONDS,
} PvUnit;

/* A line of the before-and-after table. */
typedef struct
{
  char *what;
  const char *csv_name; /* what programs know it by, if that is not @what */
  PvUnit unit;
  gint64 before;
  gint64 after;
  gboolean is_least_before; /* unknown sizes or turns may make it far more */
  gboolean is_least_after;

  /* For memory, the device whose units it is shown in. The workload is borrowed from the difference, and NULL
   * for any other figure. */
  const PvWorkload *workload;
  guint device;
} PvFigure;

/* A new array of PvFigure that owns their texts: the predicted time, the copies, each device's predicted
 * memory, its nodes, then each link's bytes. */
GArray *pv_difference_list_figures (const PvDifference *self);

/* A new text for @value in the figure's unit. With @has_sign it is a change, and "" if it is 0. */
char *pv_figure_dup_text (const PvFigure *self, gint64 value, gboolean has_sign);

/* A new text for the figure after the change or, unless @is_after, before it: "12.3 ms" or "at least 12.3
 * ms". */
char *pv_figure_dup_side (const PvFigure *self, gboolean is_after);

/* The device that @node, a node of the later study, had in the earlier one; NULL if it had none. It is
 * borrowed. */
const PvDevice *pv_difference_get_old_device (const PvDifference *self, guint node);
