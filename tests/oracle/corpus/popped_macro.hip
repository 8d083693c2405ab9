// The preprocessor prints neither `pop_macro` nor the value of a macro in `pack`.
#define PACKING 1
#pragma push_macro("PACKING")
#undef PACKING
#define PACKING 8
#ifdef __gfx1031__
#pragma pop_macro("PACKING")
#endif
#pragma pack(PACKING)
struct Pair { char c; double d; };
__attribute__((device, used)) int size = sizeof(Pair);
