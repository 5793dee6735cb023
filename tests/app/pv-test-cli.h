/* Runs the command line that was built, in the temporary folder of a test. */
#pragma once

#include <sys/wait.h>

#include "tests/pv-test.h"

#define MIXED pv_test_source_path ("data/examples/matmul-mixed.pbtxt")
#define CLI(status, ...) \
  run_cli (status, (const char *[]){ pv_test_build_path ("app/placeviz-cli"), __VA_ARGS__, NULL })
#define CLI_JSON(status, ...) parse_json (CLI (status, __VA_ARGS__, "--json").out)

/* Both last as long as the test. */
typedef struct
{
  char *out;
  char *err;
} Output;

static inline Output
run_cli (int expected_status, const char **argv)
{
  Output output;
  int status;

  g_assert_true (g_spawn_sync (pv_test_temporary_path ("."), (char **) argv, NULL, G_SPAWN_DEFAULT, NULL,
                               NULL, &output.out, &output.err, &status, NULL));
  g_test_queue_free (output.out);
  g_test_queue_free (output.err);
  if (!WIFEXITED (status) || WEXITSTATUS (status) != expected_status)
    g_error ("%s ended with %#x: %s", argv[1], status, output.err);
  return output;
}

static inline json_t *
parse_json (const char *text)
{
  json_t *json = json_loads (text, JSON_REJECT_DUPLICATES, NULL);

  g_assert_true (json_is_object (json));
  return json;
}

/* @expected is JSON with single quotes. */
static inline void
assert_member (const json_t *json, const char *key, const char *expected)
{
  g_autofree char *text = json_dumps (json_object_get (json, key), JSON_ENCODE_ANY);

  g_assert_cmpstr (g_strdelimit (text, "\"", '\''), ==, expected);
}
