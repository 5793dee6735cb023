/* From a file and the common options to a study. Any thread. @notes gains a sentence for each thing that was
 * added, skipped or assumed; @progress may be NULL. */
#pragma once

#include "core/base/pv-progress-sink.h"
#include "core/study/pv-options.h"

/* A new study of the file or folder at @location. A log or a RunMetadata gives an empty graph with that
 * evidence. */
PvStudy *pv_open_file (const char *location, const PvOptions *options, GPtrArray *notes,
                       PvProgressSink *progress, GError **error);

/* A new study of @content, which is that of a file. @name stands for it in messages. */
PvStudy *pv_open_bytes (GBytes *content, const char *name, const PvOptions *options, GPtrArray *notes,
                        PvProgressSink *progress, GError **error);

/* A new study of the file or folder at @location, to compare with @like. Unless it is a document, it gets the
 * machine, the settings, the pins and the sizes of that. */
PvStudy *pv_open_like (const char *location, const PvStudy *like, PvProgressSink *progress, GError **error);

/* A new study of a graph with no nodes. */
PvStudy *pv_open_empty (const PvOptions *options, GPtrArray *notes, GError **error);

/* A new observation, to lay over a graph, from the log or the RunMetadata at @location. */
PvObservation *pv_open_observation (const char *location, GError **error);

/* A new study of the graph as the source of @study has it now, or with a @graph_name of another graph from
 * there. All else is as in @study, which must have a source. */
PvStudy *pv_reload (const PvStudy *study, const char *graph_name, GPtrArray *notes, PvProgressSink *progress,
                    GError **error);

/* A new study like @study, whose source is the model at @location. If that is another model, its graph takes
 * the place of the document's, as in a reload. */
PvStudy *pv_relocate (const PvStudy *study, const char *location, GPtrArray *notes, PvProgressSink *progress,
                      GError **error);

/* A new study in which the graph of @source, which has been read, takes the place of the document's. The
 * pins, the machine and all else stay as in @study. */
PvStudy *pv_study_with_source (const PvStudy *study, PvSource *source, GPtrArray *notes,
                               PvProgressSink *progress, GError **error);

/* A new observation from the @content of a log or a record of a run, which @title stands for in messages.
 * Fails if it says nothing of any node or card. */
PvObservation *pv_observation_read (GBytes *content, const char *title, GError **error);

/* The usual names of all that can be opened, separated by spaces. The text is static. */
const char *pv_open_get_patterns (void);
