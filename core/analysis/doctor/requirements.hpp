#pragma once

#include <ferry/doctor.hpp>

namespace ferry {

/// What the user says now takes the place of what a run was told.
inline Requirements requirements_of(Expectations const& stated, Requirements const& saved = {}) {
  return {.link = stated.link ? stated.link : saved.link,
          .min_upload = stated.min_upload ? stated.min_upload : saved.min_upload,
          .min_download = stated.min_download ? stated.min_download : saved.min_download,
          .devices = stated.devices ? stated.devices : saved.devices};
}

}  // namespace ferry
