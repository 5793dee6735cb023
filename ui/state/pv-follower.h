/* Reloads a session's graph when its file changes on disk. */
#pragma once

#include "ui/state/pv-session.h"

#define PV_TYPE_FOLLOWER (pv_follower_get_type ())
G_DECLARE_FINAL_TYPE (PvFollower, pv_follower, PV, FOLLOWER, GObject)

PvFollower *pv_follower_new (PvSession *session);
