"""The PDFium functions that run for each character or point, without argument conversion, which is most of their cost.

Pass handles and ints as they are, and every output as an array or through `ctypes.byref`.
"""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium


def _unchecked(function: Any, result: Any) -> Any:
    # These return at once, so releasing the GIL would cost more than the call.
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)


code_at = _unchecked(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
box_at = _unchecked(pdfium.FPDFText_GetLooseCharBox, ctypes.c_int)
object_at = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
is_unmapped = _unchecked(pdfium.FPDFText_HasUnicodeMapError, ctypes.c_int)
matrix_at = _unchecked(pdfium.FPDFText_GetMatrix, ctypes.c_int)
origin_at = _unchecked(pdfium.FPDFText_GetCharOrigin, ctypes.c_int)
size_at = _unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)
font_of = _unchecked(pdfium.FPDFTextObj_GetFont, ctypes.c_void_p)
segment_at = _unchecked(pdfium.FPDFPath_GetPathSegment, pdfium.FPDF_PATHSEGMENT)
segment_point = _unchecked(pdfium.FPDFPathSegment_GetPoint, ctypes.c_int)
segment_kind = _unchecked(pdfium.FPDFPathSegment_GetType, ctypes.c_int)
