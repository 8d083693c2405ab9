template <class T> T from_private = 12;
