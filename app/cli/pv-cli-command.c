#include "app/cli/pv-cli-command.h"

#include "config.h"

/* A group needs a name of its own, and GLib accepts each of its options as --NAME-OPTION too. A name that
 * starts with dashes can never be typed that way. */
GOptionGroup *
pv_cli_group_new (const GOptionEntry *entries)
{
  g_return_val_if_fail (entries != NULL, NULL);

  g_autofree char *name = g_strconcat ("--", entries[0].long_name, NULL);
  GOptionGroup *group = g_option_group_new (name, "", "", NULL, NULL);

  g_option_group_set_translation_domain (group, PV_TEXT_DOMAIN);
  g_option_group_add_entries (group, entries);
  return group;
}

static gboolean
is_given (const GOptionEntry *entry)
{
  if (entry->arg == G_OPTION_ARG_NONE)
    return *(gboolean *) entry->arg_data;

  /* Every command has to go on accepting --repeat 1, which asks for nothing that it would not do anyway. */
  if (entry->arg == G_OPTION_ARG_INT)
    return *(int *) entry->arg_data != PV_CLI_UNSET && *(int *) entry->arg_data != 1;

  return *(gpointer *) entry->arg_data != NULL;
}

static char *
spell_option (const GOptionEntry *entry)
{
  if (entry->short_name)
    return g_strdup_printf ("-%c", entry->short_name);
  return g_strconcat ("--", entry->long_name, NULL);
}

static gboolean
takes (const PvCliCommand *command, const PvCliOptionSet *set)
{
  for (guint i = 0; command->option_sets && command->option_sets[i]; i++)
    if (command->option_sets[i] == set)
      return TRUE;
  return FALSE;
}

gboolean
pv_cli_command_check_options (const PvCliCommand *command, const PvCliOptionSet *set, GError **error)
{
  g_return_val_if_fail (command != NULL, FALSE);
  g_return_val_if_fail (set != NULL, FALSE);

  if (takes (command, set))
    return !set->check || set->check (error);

  for (const GOptionEntry *entry = set->entries; entry->long_name; entry++)
    if (is_given (entry))
      {
        g_autofree char *option = spell_option (entry);

        return set->refuse (option, error);
      }
  return TRUE;
}
