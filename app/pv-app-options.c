#include "app/pv-app-options.h"

#include "config.h"

static void
add_settings (GOptionGroup *group, PvTypedSetting *typed)
{
  for (guint i = 0; pv_framework_get_any_setting (i); i++)
    {
      const PvSetting *setting = pv_framework_get_any_setting (i);
      GOptionEntry entries[] = {
        {
            .long_name = setting->option,
            .arg = G_OPTION_ARG_NONE,
            .arg_data = &typed[i].is_flipped,
            .description = setting->option_help,
            .arg_description = setting->option_value,
        },
        G_OPTION_ENTRY_NULL,
      };

      g_assert (i < PV_MAX_SETTINGS);
      if (setting->option_value)
        {
          entries[0].arg = G_OPTION_ARG_FILENAME;
          entries[0].arg_data = &typed[i].text;
        }
      g_option_group_add_entries (group, entries);
    }
}

/* Values are taken as file names are, byte for byte: node names are UTF-8 whatever the locale. */
void
pv_app_options_add (GOptionGroup *group, PvOptions *options)
{
  g_return_if_fail (group != NULL);

  const GOptionEntry entries[] = {
    {
        .long_name = "model",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->model,
        .description = N_ ("Where the model of a document is now"),
        .arg_description = "PATH",
    },
    {
        .long_name = "python",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->python,
        .description = N_ ("A Python with Keras, through which a .keras or .h5 file is read"),
        .arg_description = "PATH",
    },
    {
        .long_name = "graph",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->graph,
        .description = N_ ("One of several graphs in the file, such as the tags of a meta graph"),
        .arg_description = "NAME",
    },
    {
        .long_name = "signature",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->signature,
        .description = N_ ("Make the outputs of this signature the targets of the step"),
        .arg_description = "NAME",
    },
    {
        .long_name = "observed",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->observed,
        .description = N_ ("A placement log, a RunMetadata or a profile to compare with"),
        .arg_description = "FILE",
    },
    {
        .long_name = "machine",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->machine,
        .description =
            N_ ("The devices: auto, local, TF_CONFIG, a list such as CPU:0,GPU:0=planned, or a .json file"),
        .arg_description = "MACHINE",
    },
    {
        .long_name = "visible",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->visible,
        .description = N_ ("Keep only these devices of a type, renumbered from 0"),
        .arg_description = "TYPE=LIST",
    },
    {
        .long_name = "profile",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->profiles,
        .description = N_ ("For predictions: a card, a memory or a link, as in GPU=t4,8GB or peer=nvlink3"),
        .arg_description = "WHAT=PROFILE",
    },
    {
        .long_name = "pin",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->pins,
        .description = N_ (
            "Give a node and all under its name a device, as in fc1=GPU:1 or fc1=/job:ps/task:0; fc1= clears it"),
        .arg_description = "SCOPE=SPEC",
    },
    {
        .long_name = "layer",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->layers,
        .description =
            N_ ("Move layers with their weights, gradients and optimiser slots, as in 'b4_*=GPU:1'"),
        .arg_description = "PATTERN=SPEC",
    },
    {
        .long_name = "fetch",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->fetches,
        .description = N_ ("Make a tensor a target of the step; run saves it to OUT.npy"),
        .arg_description = "TENSOR[=OUT.npy]",
    },
    {
        .long_name = "feed",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->feeds,
        .description = N_ ("Give a placeholder, or any tensor, its value"),
        .arg_description = "NAME=IN.npy",
    },
    {
        .long_name = "batch",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->batch,
        .description = N_ ("The first dimension of every input that leaves it unknown"),
        .arg_description = "N",
    },
    {
        .long_name = "shape",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->shapes,
        .description = N_ ("The whole shape of an input, as in ids=32,128"),
        .arg_description = "NAME=SHAPE",
    },
    {
        .long_name = "dim",
        .arg = G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = &options->dims,
        .description = N_ ("The size of a dimension that the model names, as in batch_size=8"),
        .arg_description = "NAME=N",
    },
    {
        .long_name = "random-feeds",
        .arg = G_OPTION_ARG_NONE,
        .arg_data = &options->random_feeds,
        .description = N_ ("Feed random numbers to the inputs that are not fed"),
    },
    {
        .long_name = "placer",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->placer,
        .description = N_ ("The framework's rules, or a placer that goes by predicted costs"),
        .arg_description = "rules|greedy|search",
    },
    {
        .long_name = "seed",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->seed,
        .description = N_ ("search: the same seed gives the same answer"),
        .arg_description = "N",
    },
    {
        .long_name = "effort",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->effort,
        .description = N_ ("search: do X times the usual work"),
        .arg_description = "X",
    },
    {
        .long_name = "max-pins",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->max_pins,
        .description = N_ ("search: add at most N pins"),
        .arg_description = "N",
    },
    {
        .long_name = "whole-layers",
        .arg = G_OPTION_ARG_NONE,
        .arg_data = &options->keeps_layers_whole,
        .description = N_ ("search: break no layer, as a plan for Keras needs"),
    },
    {
        .long_name = "use",
        .arg = G_OPTION_ARG_FILENAME,
        .arg_data = &options->use,
        .description = N_ ("greedy and search: move work only to these devices, as in GPU or GPU:0,GPU:2"),
        .arg_description = "DEVICES",
    },
    G_OPTION_ENTRY_NULL,
  };

  g_option_group_set_translation_domain (group, PV_TEXT_DOMAIN);
  g_option_group_add_entries (group, entries);
  add_settings (group, options->settings);
}
