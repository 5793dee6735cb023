/* A framework: whose ops a graph has, and so who reads it, places it and writes it back. The rest of Placeviz
 * reaches a framework only through these tables. All their functions may be called on any thread. */
#pragma once

#include "core/base/pv-progress-sink.h"
#include "core/formats/pv-observation.h"
#include "core/frameworks/pv-settings.h"
#include "core/place/pv-copies.h"
#include "core/place/pv-loops.h"
#include "core/place/pv-script.h"

typedef struct PvDocument PvDocument;
typedef struct PvStudy PvStudy;

/* A kind of file that holds a graph. Static. */
typedef struct
{
  const char *key;        /* in documents */
  gboolean is_model;      /* weights may lie beside it, so that a document of it is not complete in itself */
  gboolean is_folder;     /* users know it by the folder that holds it */
  gboolean is_rewritable; /* a write-back may put one of the same kind in its place */
  gboolean keeps_growing; /* a running job adds to it all the time */
} PvFormat;

typedef struct
{
  /* The usual names of its files, for file choosers, separated by spaces. */
  const char *patterns;

  /* They end in one without a key. */
  const PvFormat *formats;

  /* The signature that is the step of a model, if it has one of that name. */
  const char *usual_signature;

  /* Whether @content, which may be only the start of a file, is of one of its formats. The function may be
   * NULL. */
  gboolean (*sniff) (GBytes *content);

  /* Reads the file at @location, or the one with the graph if that is a folder. @path is set to a new copy of
   * the file's. Errors name it. The bytes of weights may be left as zeros. */
  GBytes *(*locate_and_read) (const char *location, char **path, GError **error);

  /* If the file at @location can be read only through the user's @python, has that make what
   * @locate_and_read then finds. It does nothing for any other. The function may be NULL. */
  gboolean (*convert) (const char *location, const char *python, PvProgressSink *progress, GError **error);

  /* A new array of the paths of the files at @location that may hold a graph, the best and newest first. */
  GPtrArray *(*list_versions) (const char *location, guint max_levels);

  /* Fails on a file that it knows but does not read, with what to do instead. */
  gboolean (*check) (GBytes *content, const char *path, GError **error);

  /* Fills in @source, which has only its paths and its content. @graph_name and @progress may be NULL. */
  gboolean (*read_source) (PvSource *source, const char *graph_name, GPtrArray *notes,
                           PvProgressSink *progress, GError **error);

  /* The likely format of the source of a document that does not say, and whose own graph is @graph. */
  const PvFormat *(*guess_format) (const PvSource *source, const PvGraph *graph);

  /* A new array of the paths of the files and folders that belong to @source, beside that of its graph. */
  GPtrArray *(*list_companions) (const PvSource *source);

  /* A new checksum of the weights of @source as they are now; NULL if it has none. */
  char *(*dup_weights_digest) (const PvSource *source);

  /* Whether @json is a file of its own. The function may be NULL. */
  gboolean (*sniff_json) (const json_t *json);

  /* A new document from such a file. */
  PvDocument *(*read_json) (json_t *json, GPtrArray *notes, GError **error);

  /* Fills in the functions of @library from its extras, which a document has kept. */
  gboolean (*read_library) (PvLibrary *library, PvArena *arena, GError **error);

  /* New text for the clipboard, of an array of PvNode. This and the next are NULL unless its ops are
   * drawable. */
  char *(*print_nodes) (const GPtrArray *nodes);

  /* A new array of the PvNode in such text. They live in @arena. */
  GPtrArray *(*read_nodes) (GBytes *text, PvArena *arena, GError **error);

  /* Whether @content can only be a record of a run, however little its reader may find in it. */
  gboolean (*sniff_observation) (GBytes *content);

  /* A new observation from a log or a record of a run, which @title stands for in messages. */
  PvObservation *(*read_observation) (GBytes *content, const char *title, GError **error);
} PvFrameworkReading;

typedef enum
{
  PV_OPTIMISE_FOR_COSTS = 1 << 0,       /* also where that changes no device and no copy */
  PV_OPTIMISE_FOR_ANY_DEVICES = 1 << 1, /* it removes no node that another placement would keep */
} PvOptimiseFlags;

/* A @study that these are given may lack its later stages. */
typedef struct
{
  /* A new graph for the later stages: sorted, and with calls, conditions and loops expanded. @notes may be
   * NULL. */
  PvGraph *(*expand) (PvGraph *graph, GPtrArray *notes, GError **error);

  /* A new array of PvEndpoint, for a document that names no targets. Empty leaves them to pv_step_new(). */
  GArray *(*list_default_targets) (const PvDocument *document, const PvTyping *typing);

  /* Changes @requests, which are by node, as the settings of @document call for. */
  void (*adjust_requests) (const char **requests, const PvDocument *document, const PvTyping *typing);

  /* Whether its optimiser has to know the shapes that the file alone gives. */
  gboolean (*needs_file_shapes) (const PvDocument *document);

  /* A new placement of @document, which differs from that of @study at most in its pins. */
  PvPlacement *(*place) (const PvStudy *study, const PvDocument *document);

  /* Whether that looks at no shape, and so can be done while they are inferred. */
  gboolean places_without_shapes;

  /* Whether @placement, which was made for another step, is also what placing @study would give. */
  gboolean (*is_placed_by) (const PvStudy *study, const PvPlacement *placement);

  /* The step as it really runs, newly made. */
  PvOptimised *(*optimise) (const PvStudy *study, PvPlacement *placement, PvOptimiseFlags flags);

  /* The loops of the step, newly found; NULL if there are none. */
  PvLoops *(*find_loops) (const PvShapes *shapes, const PvStep *step);

  /* A new array of PvProblem: what it places without complaint, and then fails on or pays for. */
  GArray *(*list_hazards) (const PvOptimised *optimised, const PvCopies *copies);

  /* Adds a sentence to @notes for each way in which the finished @study may mislead. */
  void (*add_cautions) (const PvStudy *study, GPtrArray *notes);
} PvFrameworkPlacing;

typedef struct
{
  /* A new table from the node of each variable that the step restores, as a pointer, to its PvTensor. */
  GHashTable *(*read_weights) (const PvStudy *study, GError **error);

  /* A new step that gives the variables and the tables of the study's step their first values. NULL if there
   * is nothing to run. The function may be NULL. */
  PvStep *(*find_initialisers) (const PvStudy *study, GHashTable *weights);

  /* A new script for a step that has no obstacles, which borrows the @weights. @fetches is an array of
   * PvFetch, or NULL. On failure, @culprit is set to the node to blame. */
  PvScript *(*write_script) (const PvOptimised *step, const GArray *fetches, GHashTable *weights,
                             guint *culprit, GError **error);

  /* New sentences if a run cannot have the trained weights; else NULL. The function may be NULL. */
  char *(*dup_weights_caution) (const PvStudy *study);

  /* Writes what the nodes ask for into a copy of the graph's file. @notes gains sentences on what was done.
   */
  gboolean (*write_back) (const PvStudy *study, const char *path, GPtrArray *notes, GError **error);

  /* The static extension that suits such a copy, such as ".pb"; "" for a folder. */
  const char *(*get_copy_extension) (const PvStudy *study);

  /* New Python with which the user's own program follows the pins. */
  char *(*dup_pin_code) (const PvStudy *study);
} PvFrameworkJobs;

typedef struct
{
  const char *id;
  const char *title;   /* "TensorFlow" */
  const char *release; /* the one whose rules and tables it has */
  const PvOpSet *ops;
  const PvSetting *settings;

  /* Whether @graph is this framework's, although its file does not say so. The function may be NULL. */
  gboolean (*claims) (const PvGraph *graph);

  PvFrameworkReading reading;
  PvFrameworkPlacing placing;
  PvFrameworkJobs jobs;
} PvFramework;

/* The frameworks in turn; NULL past the last. They are static. */
const PvFramework *pv_framework_get (guint index);

/* That of a new drawing, and of any file that no other framework claims. */
const PvFramework *pv_framework_get_default (void);

/* The one that reads @content, which may be only the start of a file. */
const PvFramework *pv_framework_find_reader (GBytes *content);

/* The one that reads @content as a log or a record of a run. */
const PvFramework *pv_framework_find_observer (GBytes *content);

/* Has the right framework read the file at @location, or the one with the graph if that is a folder. The
 * caller owns the content, and the copy of the file's name that @path is set to. Errors name the file. */
GBytes *pv_framework_locate_and_read (const char *location, char **path, GError **error);

/* Any thread. PvFrameworkReading.convert, by whichever framework the file needs. It does nothing without both
 * a @location and a @python. @progress may be NULL. */
gboolean pv_framework_convert (const char *location, const char *python, PvProgressSink *progress,
                               GError **error);

/* The settings of all frameworks in turn, each once; NULL past the last. They are static. */
const PvSetting *pv_framework_get_any_setting (guint index);

/* The one whose ops @graph has. */
const PvFramework *pv_graph_get_framework (const PvGraph *graph);

/* A reference to @graph, or a new graph of the same nodes with the ops of the framework that claims it. */
PvGraph *pv_framework_adopt_graph (PvGraph *graph);
