/* A framework's switches, such as soft placement. The framework defines them, and the options, the window and
 * documents are made from those definitions. */
#pragma once

#include "core/formats/pv-json.h"
#include "core/graph/pv-graph.h"

/* Of all frameworks together. */
#define PV_MAX_SETTINGS 4

typedef struct PvSource PvSource;

/* What code outside the framework has to know of a setting. Each has a kind of value and a place in the
 * window. */
typedef enum
{
  PV_SETTING_LENIENCE,          /* a switch: the placer may override a request that it cannot follow */
  PV_SETTING_PARAMETER_SERVERS, /* a number: the variables ask for that many tasks in turn; 0 is off */
  PV_SETTING_RUNTIME,           /* a choice among the ways in which the framework runs a graph */
} PvSettingRole;

typedef struct
{
  const char *key;     /* in options, JSON and documents */
  const char *synonym; /* that can be typed as well; it may be NULL */
  const char *title;
  const char *menu_label; /* longer, and with a mnemonic */
  const char *description;
} PvSettingChoice;

/* Static. Its texts are yet to be translated. */
typedef struct
{
  const char *key; /* in documents */
  PvSettingRole role;
  guint usual;   /* the value in a new document */
  guint largest; /* of a number */

  const char *title;       /* the name of its control, or the heading of its choices */
  const char *description; /* for a tooltip; NULL for a choice */

  /* The option of a switch takes no value, and turns it from the usual. */
  const char *option;
  const char *option_value;
  const char *option_help;

  const PvSettingChoice *choices; /* ending in one without a key; NULL unless it is a choice */
  const char *choices_in_words;

  /* The value for a file that does not give one. @source may be NULL, and so may the function. */
  guint (*choose) (const PvGraph *graph, const PvSource *source);
} PvSetting;

/* A plain value, which may be copied. */
typedef struct
{
  const PvSetting *definitions; /* ending in one without a key */
  guint values[PV_MAX_SETTINGS];
} PvSettings;

/* The option of a setting, as it was typed. */
typedef struct
{
  char *text;
  gboolean is_flipped;
} PvTypedSetting;

/* Each has its usual value. */
PvSettings pv_settings_new (const PvSetting *definitions);

/* Gives those that depend on the graph the values that suit @graph. @source may be NULL. */
void pv_settings_choose (PvSettings *self, const PvGraph *graph, const PvSource *source);

gboolean pv_settings_equal (const PvSettings *a, const PvSettings *b);

/* The definition of the setting with that role; NULL if the framework has none. */
const PvSetting *pv_settings_find (const PvSettings *self, PvSettingRole role);

/* The value of the setting with that role; 0 if the framework has none. */
guint pv_settings_get (const PvSettings *self, PvSettingRole role);

/* Does nothing if the framework has no setting with that role. */
void pv_settings_set (PvSettings *self, PvSettingRole role, guint value);

/* What is chosen for the setting with that role; NULL unless the framework has one that is a choice. */
const PvSettingChoice *pv_settings_get_choice (const PvSettings *self, PvSettingRole role);

/* Sets @value to the index of the choice that @key names, in any letter case. */
gboolean pv_setting_parse_choice (const PvSetting *self, const char *key, guint *value, GError **error);

/* Applies what was @typed for @setting. If that is another framework's, it only adds a sentence to @notes.
 * Errors name the option. */
gboolean pv_settings_apply_option (PvSettings *self, const PvSetting *setting, PvTypedSetting typed,
                                   GPtrArray *notes, GError **error);

/* Adds a member to @object for each switch and each number. */
void pv_settings_add_numbers_to_json (const PvSettings *self, json_t *object);

/* Adds a member to @object for each choice. Documents have these further down. */
void pv_settings_add_choices_to_json (const PvSettings *self, json_t *object);

/* Whether one of the settings is stored under @key. */
gboolean pv_settings_has_key (const PvSettings *self, const char *key);

/* Takes the values that @object has members for. Errors name the member. */
gboolean pv_settings_read_json (PvSettings *self, json_t *object, GError **error);
