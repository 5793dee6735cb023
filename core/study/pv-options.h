/* The options that the two programs have in common. */
#pragma once

#include "core/study/pv-study.h"

/* As they were typed. All zeros asks for nothing. */
typedef struct
{
  char *model;  /* where that of a document is now */
  char *python; /* the user's own, through which a Keras file is read */
  char *graph;  /* of several in the file */
  char *signature;
  char *observed;
  char *machine;
  GStrv visible;                            /* TYPE=LIST */
  GStrv profiles;                           /* WHAT=PROFILE */
  PvTypedSetting settings[PV_MAX_SETTINGS]; /* in the order of pv_framework_get_any_setting() */
  GStrv pins;                               /* SCOPE=SPEC */
  GStrv layers;                             /* PATTERN=SPEC */
  GStrv fetches;                            /* TENSOR or TENSOR=OUT.npy */
  GStrv feeds;                              /* NAME=IN.npy */
  char *batch;
  GStrv shapes; /* NAME=SHAPE */
  GStrv dims;   /* NAME=N */
  gboolean random_feeds;
  gboolean keeps_stray_layers; /* a pattern that matches no layer becomes a pin that matches nothing */

  /* Opening leaves these to pv_placer_options_parse(). */
  char *placer;
  char *seed;
  char *effort;
  char *max_pins;
  char *use;
  gboolean keeps_layers_whole;
} PvOptions;

/* A deep copy, which the caller clears with pv_options_clear(). */
PvOptions pv_options_copy (const PvOptions *self);

void pv_options_clear (PvOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvOptions, pv_options_clear)

/* Any thread. Applies @options to @document, which is not shared yet, and returns a new study of it. @typing
 * is that of its graph; @observation may be NULL. @notes gains a sentence for each thing that was assumed. */
PvStudy *pv_options_apply (const PvOptions *options, PvDocument *document, PvTyping *typing,
                           PvObservation *observation, GPtrArray *notes, GError **error);

/* A new machine: the one that @value names, as for --machine. NULL stands for "auto". @typing is that of the
 * document's graph. */
PvMachine *pv_open_machine (const char *value, const PvDocument *document, const PvTyping *typing,
                            GPtrArray *notes, GError **error);

/* Adds a sentence to @notes for each of the @pins, up to a few, that matches no node of @graph. */
void pv_pins_note_strays (const PvPins *pins, const PvGraph *graph, GPtrArray *notes);
