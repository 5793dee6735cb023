#include "app/pv-app-options.h"

#include "config.h"

/* Values are taken as file names are, byte for byte: node names are UTF-8 whatever the locale. */
void
pv_app_options_add (GOptionGroup *group, PvOptions *options)
{
  const GOptionEntry entries[] = {
    { "model", 0, 0, G_OPTION_ARG_FILENAME, &options->model, N_ ("Where the model of a document is now"),
      "PATH" },
    { "graph", 0, 0, G_OPTION_ARG_FILENAME, &options->graph,
      N_ ("One of several graphs in the file, such as the tags of a meta graph"), "NAME" },
    { "signature", 0, 0, G_OPTION_ARG_FILENAME, &options->signature,
      N_ ("Make the outputs of this signature the targets of the step"), "NAME" },
    { "observed", 0, 0, G_OPTION_ARG_FILENAME, &options->observed,
      N_ ("A placement log or a RunMetadata to compare with"), "FILE" },
    { "runtime", 0, 0, G_OPTION_ARG_FILENAME, &options->runtime,
      N_ ("How TensorFlow runs the graph: called from Python, or in a Session"), "function|session" },
    { "machine", 0, 0, G_OPTION_ARG_FILENAME, &options->machine,
      N_ ("The devices: auto, local, TF_CONFIG, a list such as CPU:0,GPU:0=planned, or a .json file"),
      "MACHINE" },
    { "visible", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->visible,
      N_ ("Keep only these devices of a type, renumbered from 0"), "TYPE=LIST" },
    { "profile", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->profiles,
      N_ ("For predictions: a card, a memory or a link, as in GPU=t4,8GB or peer=nvlink3"), "WHAT=PROFILE" },
    { "ps-tasks", 0, 0, G_OPTION_ARG_FILENAME, &options->ps_tasks,
      N_ ("Spread the variables over N parameter servers"), "N" },
    { "strict", 0, 0, G_OPTION_ARG_NONE, &options->strict, N_ ("Turn soft placement off"), NULL },
    { "pin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->pins,
      N_ ("Give a node and all under its name a device, as in fc1=GPU:1 or fc1=/job:ps/task:0; fc1= clears it"),
      "SCOPE=SPEC" },
    { "fetch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->fetches,
      N_ ("Make a tensor a target of the step; run saves it to OUT.npy"), "TENSOR[=OUT.npy]" },
    { "feed", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->feeds,
      N_ ("Give a placeholder, or any tensor, its value"), "NAME=IN.npy" },
    { "batch", 0, 0, G_OPTION_ARG_FILENAME, &options->batch,
      N_ ("The first dimension of every input that leaves it unknown"), "N" },
    { "shape", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->shapes,
      N_ ("The whole shape of an input, as in ids=32,128"), "NAME=SHAPE" },
    { "random-feeds", 0, 0, G_OPTION_ARG_NONE, &options->random_feeds,
      N_ ("Feed random numbers to the inputs that are not fed"), NULL },
    { "placer", 0, 0, G_OPTION_ARG_FILENAME, &options->placer,
      N_ ("TensorFlow's rules, or a placer that goes by predicted costs"), "rules|greedy|search" },
    { "seed", 0, 0, G_OPTION_ARG_FILENAME, &options->seed, N_ ("search: the same seed gives the same answer"),
      "N" },
    { "effort", 0, 0, G_OPTION_ARG_FILENAME, &options->effort, N_ ("search: do X times the usual work"),
      "X" },
    { "max-pins", 0, 0, G_OPTION_ARG_FILENAME, &options->max_pins, N_ ("search: add at most N pins"), "N" },
    G_OPTION_ENTRY_NULL,
  };

  g_option_group_set_translation_domain (group, PV_TEXT_DOMAIN);
  g_option_group_add_entries (group, entries);
}
