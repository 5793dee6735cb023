/* How large and how fast devices and links are. docs/predictions.md says where the figures come from. */
#pragma once

#include <glib.h>

typedef enum
{
  PV_FIGURE_MEMORY, /* in bytes; may be infinite */

  /* In operations a microsecond. */
  PV_FIGURE_PRODUCTS,
  PV_FIGURE_CONVOLUTIONS,
  PV_FIGURE_OTHER_OPS,

  PV_FIGURE_BANDWIDTH, /* in bytes a microsecond */
  PV_FIGURE_LAUNCH,    /* in microseconds */
  PV_N_FIGURES,
} PvFigureKind;

typedef struct
{
  const char *key;   /* in files, which have the units above */
  const char *title; /* not yet translated */
  const char *unit;  /* for people */
  double scale;      /* the size of that unit */
  double least;
} PvFigureInfo;

extern const PvFigureInfo pv_figures[PV_N_FIGURES];

/* No figure of a device or a link is larger, so that sums of them stay finite. */
#define PV_MAX_FIGURE 1e18
#define PV_MIN_RATE 1e-6

typedef struct PvLinkModel PvLinkModel;

/* What a maker publishes. Its @figures are the peaks for float32 without tensor cores. */
typedef struct
{
  const char *id;
  const char *title;
  double figures[PV_N_FIGURES];
  double tf32_rate;       /* in operations a microsecond; 0 if it has no such arithmetic */
  double float16_rate;    /* in operations a microsecond; 0 if it has no such arithmetic */
  double sustained_share; /* of any of its peaks, under its limit on power */
  const PvLinkModel *host_link;
  const PvLinkModel *peer_link; /* NULL if it reaches other cards through its host link */
} PvCard;

/* Ends in one without an id. */
extern const PvCard pv_cards[];

/* The static card with that @id, in any letter case. If there is none, the error lists the cards. */
const PvCard *pv_card_find (const char *id, GError **error);

/* What is assumed of a device that nothing is known about. */
const PvCard *pv_card_get_default (gboolean is_gpu);

/* What the user has said about a device. All zeros says nothing. */
typedef struct
{
  const PvCard *card;
  guint given; /* a bit for each of the figures that is set; they overrule the card's */
  double figures[PV_N_FIGURES];
} PvProfile;

/* Sets one figure. Fails, and changes nothing, if @value is out of its range. */
gboolean pv_profile_set (PvProfile *self, PvFigureKind kind, double value, GError **error);

static inline gboolean
pv_profile_has (const PvProfile *self, PvFigureKind kind)
{
  return (self->given >> kind & 1) != 0;
}

/* What lies between two devices. */
typedef enum
{
  PV_ROUTE_HOST,    /* within a task, unless both are GPUs */
  PV_ROUTE_PEER,    /* between the GPUs of a task */
  PV_ROUTE_NETWORK, /* between tasks */
  PV_N_ROUTES,
  PV_ROUTE_NONE = PV_N_ROUTES, /* they are one device */
} PvRouteKind;

/* One without a rate is not set. */
typedef struct
{
  double latency; /* in microseconds */
  double rate;    /* in bytes a microsecond */
} PvLinkSpeed;

struct PvLinkModel
{
  const char *id;
  const char *title;
  PvLinkSpeed link;
};

typedef struct
{
  const char *key;
  const char *title; /* not yet translated */
  const PvLinkModel *assumed;
} PvRouteInfo;

extern const PvRouteInfo pv_routes[PV_N_ROUTES];

/* Ends in one without an id. */
extern const PvLinkModel pv_link_models[];

/* The static model with that @id, in any letter case. If there is none, the error lists the models. */
const PvLinkModel *pv_link_model_find (const char *id, GError **error);

/* The static model that has just these figures; NULL if none has. */
const PvLinkModel *pv_link_get_model (PvLinkSpeed self);

/* Fails if the latency or the rate is out of its range. */
gboolean pv_link_check (PvLinkSpeed self, GError **error);

/* The microseconds that a copy of @bytes takes. */
static inline double
pv_link_get_delay (PvLinkSpeed self, double bytes)
{
  return self.latency + bytes / self.rate;
}
