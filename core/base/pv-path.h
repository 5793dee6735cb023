/* Paths as the file system follows them, through links. Any thread. The results are the caller's. */
#pragma once

#include <glib.h>

/* Without "." and "..". Links stay, except before a "..", whose meaning depends on them. */
char *pv_path_dup_absolute (const char *path);

/* Absolute, and with every link followed. What it leads to need not exist. */
char *pv_path_dup_real (const char *path);

/* The way from @folder to @path. Both are absolute and without "..". */
char *pv_path_dup_relative (const char *path, const char *folder);

/* Whether both exist, and are one file or folder. */
gboolean pv_path_is_same (const char *a, const char *b);

/* Whether @path is @folder or lies under it. Neither need exist. */
gboolean pv_path_is_within (const char *path, const char *folder);

/* Whether there is anything of that name, even a link that leads nowhere. */
gboolean pv_path_is_taken (const char *path);

/* Whether @way, a result of pv_path_dup_relative(), leads out of the folder in which it starts. */
gboolean pv_path_climbs (const char *way);
