from_script = from_assembly;
