/* The best account that a log or an error allows without the graph, from the kernel tables. */
#pragma once

#include "core/frameworks/tensorflow/files/pv-tf-observation.h"

/* Any thread. A new array of PvSymptom. With @has_graph it leaves out why ops are not on a GPU, of which the
 * placement of the graph knows more. */
GArray *pv_diagnose (const PvObservation *observation, gboolean has_graph);

/* New sentences on how many ops were on the CPU, and how many of those lack a GPU kernel. NULL for an error
 * alone. */
char *pv_diagnosis_dup_summary (const PvObservation *observation);

/* A new sentence: "GPU:0 is card 0 (A100, at 0000:01:00.0) in process 0, and ...". NULL if the log does not
 * say. */
char *pv_diagnosis_describe_card (const PvObservation *observation, const char *device);

/* New sentences on the cause of a "Cannot assign a device" error, and on what mends it. */
char *pv_refusal_explain (const PvRefusal *self);

/* Explains the observations that pv_tf_read_observation() makes. */
extern const PvDiagnoser pv_tf_diagnoser;
