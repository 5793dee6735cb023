#define _GNU_SOURCE /* for RTLD_NEXT */

#include "tests/ui/scene/pv-failing-disk.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Atomic, since the copy for recovery is written by a thread. */
static int is_armed;
static int has_struck;
static int n_calls_spared;
static int kind_of_fault;
static int forbids_exchange;

void
pv_failing_disk_arm (PvFault fault, int n_spared)
{
  g_atomic_int_set (&kind_of_fault, fault);
  g_atomic_int_set (&n_calls_spared, n_spared);
  g_atomic_int_set (&has_struck, FALSE);
  g_atomic_int_set (&is_armed, TRUE);
}

gboolean
pv_failing_disk_disarm (void)
{
  g_atomic_int_set (&is_armed, FALSE);
  return g_atomic_int_get (&has_struck);
}

void
pv_failing_disk_allow_exchange (gboolean is_allowed)
{
  g_atomic_int_set (&forbids_exchange, !is_allowed);
}

static gboolean
fail_with (int cause)
{
  errno = cause;
  return TRUE;
}

static gboolean
is_dead (void)
{
  return g_atomic_int_get (&is_armed) && g_atomic_int_get (&has_struck)
         && g_atomic_int_get (&kind_of_fault) == PV_FAULT_DEATH && fail_with (EIO);
}

static gboolean
fails (void)
{
  if (!g_atomic_int_get (&is_armed))
    return FALSE;
  if (g_atomic_int_add (&n_calls_spared, -1) != 0)
    return is_dead ();
  g_atomic_int_set (&has_struck, TRUE);
  return fail_with (ENOSPC);
}

static gboolean
fails_on (int descriptor)
{
  struct stat status;

  if (descriptor <= STDERR_FILENO || fstat (descriptor, &status) != 0)
    return FALSE;
  return (S_ISREG (status.st_mode) || S_ISDIR (status.st_mode)) && fails ();
}

static gboolean
fails_to_exchange (void)
{
  return g_atomic_int_get (&forbids_exchange) ? fail_with (EINVAL) : fails ();
}

/* The label gives the function the library's name without meeting the library's declaration. */
#define STAND_IN(name, type, parameters, arguments, condition, failure) \
  type stand_in_##name parameters __asm__(#name);                       \
  type stand_in_##name parameters                                       \
  {                                                                     \
    type (*real) parameters;                                            \
                                                                        \
    if (condition)                                                      \
      return failure;                                                   \
    *(void **) &real = dlsym (RTLD_NEXT, #name);                        \
    return real arguments;                                              \
  }

/* clang-format off */
STAND_IN (open, int, (const char *path, int flags, mode_t mode), (path, flags, mode), (flags & O_CREAT) && fails (), -1)
STAND_IN (open64, int, (const char *path, int flags, mode_t mode), (path, flags, mode), (flags & O_CREAT) && fails (), -1)
STAND_IN (mkdir, int, (const char *path, mode_t mode), (path, mode), fails (), -1)
STAND_IN (link, int, (const char *from, const char *to), (from, to), fails (), -1)
STAND_IN (rename, int, (const char *from, const char *to), (from, to), fails (), -1)
STAND_IN (renameat2, int, (int at, const char *from, int to_at, const char *to, unsigned flags),
          (at, from, to_at, to, flags), fails_to_exchange (), -1)
STAND_IN (write, ssize_t, (int fd, const void *data, size_t size), (fd, data, size), fails_on (fd), -1)
STAND_IN (pwrite64, ssize_t, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at), fails_on (fd), -1)
STAND_IN (fwrite, size_t, (const void *data, size_t size, size_t n, FILE *file), (data, size, n, file),
          fails_on (fileno (file)), 0)
STAND_IN (splice, ssize_t, (int from, off_t *from_at, int to, off_t *to_at, size_t size, unsigned flags),
          (from, from_at, to, to_at, size, flags), fails_on (to), -1)
STAND_IN (copy_file_range, ssize_t, (int from, off_t *from_at, int to, off_t *to_at, size_t size, unsigned flags),
          (from, from_at, to, to_at, size, flags), fails_on (to), -1)
STAND_IN (ftruncate64, int, (int fd, off_t size), (fd, size), fails_on (fd), -1)
STAND_IN (fsync, int, (int fd), (fd), fails_on (fd), -1)
STAND_IN (unlink, int, (const char *path), (path), is_dead (), -1)
STAND_IN (remove, int, (const char *path), (path), is_dead (), -1)
/* clang-format on */
