#include "core/formats/pv-profile-json.h"

#include <math.h>

static gboolean
read_card (json_t *json, PvProfile *profile, GError **error)
{
  const char *id = json_string_value (json);

  if (!id)
    return pv_fail (error, PV_ERROR_FILE, _ ("the card of a profile is a string, such as \"t4\""));
  profile->card = pv_card_find (id, error);
  return profile->card != NULL;
}

static gboolean
read_figure (json_t *json, PvFigureKind kind, PvProfile *profile, GError **error)
{
  const char *key = pv_figures[kind].key;
  double value;

  if (json_is_null (json_object_get (json, key)))
    value = INFINITY;
  else if (!pv_json_unpack_member (json, key, PV_JSON_REQUIRED, error, "F", &value))
    return FALSE;
  return pv_profile_set (profile, kind, value, error);
}

static gboolean
read_member (json_t *json, const char *key, PvProfile *profile, GError **error)
{
  if (g_str_equal (key, "card"))
    return read_card (json_object_get (json, key), profile, error);
  for (PvFigureKind kind = 0; kind < PV_N_FIGURES; kind++)
    if (g_str_equal (key, pv_figures[kind].key))
      return read_figure (json, kind, profile, error);
  return pv_fail (error, PV_ERROR_FILE, _ ("a profile has no figure '%s'"), key);
}

gboolean
pv_profile_from_json (json_t *json, PvProfile *profile, GError **error)
{
  const char *key;
  json_t *member;

  *profile = (PvProfile){ 0 };
  if (!json_is_object (json))
    return read_card (json, profile, error);
  json_object_foreach (json, key, member)
    if (!read_member (json, key, profile, error))
      return FALSE;
  return TRUE;
}

static json_t *
figure_to_json (PvFigureKind kind, double value)
{
  if (kind != PV_FIGURE_MEMORY)
    return json_real (value);
  return isinf (value) ? json_null () : json_integer ((json_int_t) value);
}

json_t *
pv_profile_to_json (const PvProfile *profile)
{
  json_t *json;

  if (!profile->given)
    return profile->card ? json_string (profile->card->id) : NULL;

  json = json_pack ("{s:s*}", "card", profile->card ? profile->card->id : NULL);
  for (PvFigureKind kind = 0; kind < PV_N_FIGURES; kind++)
    if (pv_profile_has (profile, kind))
      json_object_set_new (json, pv_figures[kind].key, figure_to_json (kind, profile->figures[kind]));
  return json;
}

gboolean
pv_link_from_json (json_t *json, PvLinkSpeed *link, GError **error)
{
  if (json_is_string (json))
    {
      const PvLinkModel *model = pv_link_model_find (json_string_value (json), error);

      if (!model)
        return FALSE;
      *link = model->link;
      return TRUE;
    }

  if (!pv_json_unpack_member (json, "latency_us", PV_JSON_REQUIRED, error, "F", &link->latency))
    return FALSE;
  if (!pv_json_unpack_member (json, "bytes_per_us", PV_JSON_REQUIRED, error, "F", &link->rate))
    return FALSE;
  return pv_link_check (*link, error);
}

void
pv_link_note_slips (json_t *json, GPtrArray *notes)
{
  static const char *const keys[] = { "latency_us", "bytes_per_us", NULL };

  pv_json_note_unknown_keys (json, keys, PV_JSON_OWNER_LINK, notes);
}

gboolean
pv_links_from_json (json_t *json, PvLinkSpeed links[PV_N_ROUTES], GError **error)
{
  json_t *members[PV_N_ROUTES] = { NULL };

  if (!json)
    return TRUE;
  if (!pv_json_unpack (json, error, "{s?o, s?o, s?o !}", pv_routes[PV_ROUTE_HOST].key,
                       &members[PV_ROUTE_HOST], pv_routes[PV_ROUTE_PEER].key, &members[PV_ROUTE_PEER],
                       pv_routes[PV_ROUTE_NETWORK].key, &members[PV_ROUTE_NETWORK]))
    {
      g_prefix_error (error, "links: ");
      return FALSE;
    }
  for (PvRouteKind route = 0; route < PV_N_ROUTES; route++)
    if (members[route] && !pv_link_from_json (members[route], &links[route], error))
      {
        g_prefix_error (error, "links: %s: ", pv_routes[route].key);
        return FALSE;
      }
  return TRUE;
}

json_t *
pv_links_to_json (const PvLinkSpeed links[PV_N_ROUTES])
{
  g_autoptr (json_t) json = json_object ();

  for (PvRouteKind route = 0; route < PV_N_ROUTES; route++)
    if (links[route].rate > 0)
      json_object_set_new (
          json, pv_routes[route].key,
          json_pack ("{s:f, s:f}", "latency_us", links[route].latency, "bytes_per_us", links[route].rate));
  return json_object_size (json) > 0 ? g_steal_pointer (&json) : NULL;
}
