/* What the tests share. Every function here asserts that it succeeds. */
#pragma once

#include "core/formats/pv-json.h"
#include "core/frameworks/tensorflow/place/pv-tf-settings.h"
#include "core/jobs/pv-run.h"
#include "core/study/pv-open.h"

/* Pieces of GraphDef text. Inputs are a list in single quotes: "'a', 'b'". */
#define TYPE(attr, type) " attr { key: '" attr "' value { type: DT_" type " } } "
#define DEVICE(name) " device: '" name "' "
#define COLOCATED(name) " attr { key: '_class' value { list { s: 'loc:@" name "' } } } "
#define NODE(name, op, inputs, rest) "node { name: '" name "' op: '" op "' input: [" inputs "] " rest " }\n"
#define OP(name, op, inputs, rest) NODE (name, op, inputs, TYPE ("T", "FLOAT") rest)
#define DIM(size) " dim { size: " #size " } "
#define CONST_OF(name, type, dims, values, rest)                                                           \
  NODE (name, "Const", "",                                                                                 \
        TYPE ("dtype", type) "attr { key: 'value' value { tensor { dtype: DT_" type " tensor_shape {" dims \
                             "} " values " } } }" rest)
#define CONST(name, dims, values, rest) CONST_OF (name, "FLOAT", dims, "float_val: [" values "]", rest)
#define INTS(name, dims, values) CONST_OF (name, "INT32", dims, "int_val: [" values "]", "")
#define ATTR(key, value) " attr { key: '" key "' value { " value " } } "
#define LIST(key, numbers) ATTR (key, "list { i: [" numbers "] }")
#define SHAPED(name, op, dims, rest) \
  NODE (name, op, "", TYPE ("dtype", "FLOAT") "attr { key: 'shape' value { shape {" dims "} } }" rest)

/* Pieces of a library. A function takes and gives one float, and its nodes are made with IN_BODY. */
#define IN_BODY(name, op, inputs, rest) \
  " node_def { name: '" name "' op: '" op "' input: [" inputs "] " rest " } "
#define FUNCTION(name, nodes, result)                                                         \
  " function { signature { name: '" name                                                      \
  "' input_arg { name: 'x' type: DT_FLOAT } output_arg { name: 'y' type: DT_FLOAT } } " nodes \
  " ret { key: 'y' value: '" result "' } } "
#define CALLS(function)                       \
  ATTR ("f", "func { name: '" function "' }") \
  ATTR ("Tin", "list { type: DT_FLOAT }") ATTR ("Tout", "list { type: DT_FLOAT }")
#define CALL(name, function, input, rest) NODE (name, "PartitionedCall", input, CALLS (function) rest)

/* Joins up to 12 pieces. The commas let the formatter line them up. */
#define NODES(...) JOIN_NODES (__VA_ARGS__, "", "", "", "", "", "", "", "", "", "", "", "")
#define JOIN_NODES(a, b, c, d, e, f, g, h, i, j, k, l, ...) a b c d e f g h i j k l

/* The starts of Keras's files, for tests/app/stand-in-python. */
#define KERAS_PADDING "................................................................"
#define KERAS_ARCHIVE "PK\3\4" KERAS_PADDING
#define KERAS_HDF5 "\x89HDF" KERAS_PADDING

#define LOCAL "/job:localhost/replica:0/task:0/device:"

#define pv_assert_contains(text, part)                        \
  G_STMT_START                                                \
  {                                                           \
    const char *text_ = (text);                               \
    if (!text_ || !strstr (text_, part))                      \
      g_error ("%s: '%s' lacks '%s'", G_STRLOC, text_, part); \
  }                                                           \
  G_STMT_END

/* Moves the home and the XDG folders into a temporary one, which goes when the program ends. Unless the
 * environment names a folder of GPU plug-ins, there are none, so that no test depends on this computer's
 * cards. With PLACEVIZ_TEST_WORKERS, runs are done as the window has them done. */
void pv_test_init (int *argc, char ***argv);

/* Ends the program as skipped, with the reason, unless that backend, such as "opencl:0", has been found. */
void pv_test_need_backend (const char *backend);

/* A CPU and two GPUs, which are planned unless PLACEVIZ_TEST_GPUS gives their backends, as in
 * "cuda:0,cuda:1". */
const char *pv_test_get_machine (void);

/* Paths that last as long as the test: in the source tree, in the build tree, and in its temporary folder. */
const char *pv_test_source_path (const char *name);
const char *pv_test_build_path (const char *name);
const char *pv_test_temporary_path (const char *name);
const char *pv_test_write_file (const char *name, const char *content, gssize length);
char *pv_test_read_file (const char *path);

/* The objects of a file in tests/data, which are never freed. */
json_t *pv_test_read_cases (const char *name);
const char *pv_test_get_string (const json_t *object, const char *key);

PvStudy *pv_test_try_open (const char *text, gssize length, const PvOptions *options, GError **error);
PvStudy *pv_test_open (const char *text, const char *machine);
PvStudy *pv_test_open_file (const char *path, const PvOptions *options);
PvStudy *pv_test_open_example (const char *name, const char *machine);
PvStudy *pv_test_open_case (const json_t *one);
PvStudy *pv_test_edit (const PvStudy *study, PvDocument *document);

/* The same with one more pin. */
PvStudy *pv_test_pin (const PvStudy *study, const char *scope, const char *spec);

/* The sentences that opening the last file gave, a line each. */
const char *pv_test_get_notes (void);

/* A list of one scope, which lasts as long as the test. */
GArray *pv_test_scopes (const char *name);

guint pv_test_find (const PvStudy *study, const char *node);

/* The label of the node's device; NULL if it has none. */
const char *pv_test_device (const PvStudy *study, const char *node);

/* The same study with the nodes of these names, which end in NULL, fed random numbers or their own constants.
 */
PvStudy *pv_test_feed (const PvStudy *study, ...) G_GNUC_NULL_TERMINATED;

/* @log, unless NULL, gains the lines. The run may have problems. */
PvRun *pv_test_run (PvStudy *study, GString *log);

/* The first result of a run that succeeds, as text. */
char *pv_test_evaluate (PvStudy *study);

/* Runs a command of the shell in the temporary folder, with $MODELS set to tests/data/small_models. */
void pv_test_shell (const char *command);

/* A line for each file at or under @path, with its name and checksum. It lasts as long as the test. */
const char *pv_test_describe_files (const char *path);
