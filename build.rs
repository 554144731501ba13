//! Puts the shaders' SPIR-V in `OUT_DIR`, with the constants that Rust shares with them.
//!
//! A plain build copies it from `shaders/spirv`, so that users need no shader compiler, and stops if the GLSL has
//! changed since. With the `compile-shaders` feature, shaderc compiles it afresh; `VKPICK_WRITE_SPIRV=1` then also
//! rewrites the committed copy.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const STAGES: [&str; 3] = ["vert", "frag", "comp"];
/// Their modules all go into one folder, so file names must differ.
const FOLDERS: [&str; 10] = [
    "shaders",
    "shaders/abi",
    "shaders/crowd",
    "shaders/embed",
    "shaders/gpu_scene",
    "shaders/include",
    "shaders/passes",
    "shaders/queries",
    "shaders/tests",
    "shaders/visibility",
];

fn main() {
    if let Err(error) = run() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn run() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-env-changed=VKPICK_WRITE_SPIRV");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let committed = Path::new("shaders/spirv");
    let stages = shader_files(&STAGES)?;
    let hash = hash(stages.iter().chain(&shader_files(&["glsl"])?))?;
    let constants = fs::read_to_string("shaders/abi/constants.glsl")?;
    fs::write(out.join("constants.rs"), rust_constants(&constants))?;

    // A shader that has gone would otherwise linger there, and be tested.
    files(&out, &["spv"])?
        .iter()
        .try_for_each(fs::remove_file)?;
    #[cfg(feature = "compile-shaders")]
    {
        let modules = compile::all(&stages)?;
        compile::write(&modules, &out)?;
        if env::var_os("VKPICK_WRITE_SPIRV").is_some() {
            files(committed, &["spv"])?
                .iter()
                .try_for_each(fs::remove_file)?;
            compile::write(&modules, committed)?;
            fs::write(committed.join("sources.hash"), format!("{hash}\n"))?;
        }
    }
    if fs::read_to_string(committed.join("sources.hash"))
        .unwrap_or_default()
        .trim()
        != hash
    {
        return Err(
            "shaders/ has changed since shaders/spirv was compiled: run scripts/shaders".into(),
        );
    }
    if !cfg!(feature = "compile-shaders") {
        for module in files(committed, &["spv"])? {
            fs::write(
                out.join(module.file_name().unwrap_or_default()),
                fs::read(&module)?,
            )?;
        }
    }
    Ok(())
}

/// Turns each line `const uint NAME = VALUE;` into Rust, which has no `u` after a number.
fn rust_constants(glsl: &str) -> String {
    let translate = |line: &str| {
        let (definition, _comment) = line.strip_prefix("const uint ")?.split_once(';')?;
        let (name, value) = definition.split_once(" = ")?;
        Some(format!(
            "pub const {name}: u32 = {};\n",
            value.replace('u', "")
        ))
    };
    glsl.lines().filter_map(translate).collect()
}

fn shader_files(extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let folders = FOLDERS.iter().map(|folder| files(folder, extensions));
    Ok(folders.collect::<Result<Vec<_>>>()?.concat())
}

fn files(folder: impl AsRef<Path>, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| {
        extensions
            .iter()
            .any(|wanted| path.extension().is_some_and(|found| found == *wanted))
    });
    paths.sort();
    Ok(paths)
}

/// FNV-1a over names and contents, blind to the carriage returns of a Windows checkout.
fn hash<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<String> {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for path in paths {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        for &byte in name
            .iter()
            .chain(&fs::read(path)?)
            .filter(|&&byte| byte != b'\r')
        {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    Ok(format!("{hash:016x}"))
}

#[cfg(feature = "compile-shaders")]
mod compile {
    use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

    use super::{Path, PathBuf, Result, fs};

    /// The suffix and the macro of each build of a shader that includes `vkpick.glsl` to write picks.
    const PICK_VARIANTS: [(&str, &[&str]); 4] = [
        ("", &[]),
        (".atomic64", &["VKPICK_ATOMIC64"]),
        (".debug", &["VKPICK_DEBUG"]),
        (".atomic64.debug", &["VKPICK_ATOMIC64", "VKPICK_DEBUG"]),
    ];

    /// The same for a shader of the engine's that writes keys or picks.
    const KEY_VARIANTS: [(&str, &[&str]); 2] = [("", &[]), (".atomic64", &["VKPICK_ATOMIC64"])];

    /// The same for a shader that filters the materials' maps.
    const SHADING_VARIANTS: [(&str, &[&str]); 2] = [("", &[]), (".samplers", &["VKPICK_SAMPLERS"])];

    /// The same for a shader that reads picks in the main pass only.
    const HIGHLIGHT_VARIANTS: [(&str, &[&str]); 2] =
        [("", &[]), (".highlight", &["VKPICK_READ_ONLY"])];

    pub fn all(stages: &[PathBuf]) -> Result<Vec<(String, Vec<u8>)>> {
        let compiler = Compiler::new()?;
        let mut modules = Vec::new();
        for path in stages {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let source = fs::read_to_string(path)?;
            let (kind, stage) = match name.rsplit('.').next() {
                Some("vert") => (ShaderKind::Vertex, "VERTEX_STAGE"),
                Some("frag") => (ShaderKind::Fragment, "FRAGMENT_STAGE"),
                _ => (ShaderKind::Compute, "COMPUTE_STAGE"),
            };
            let writes_keys = [
                "visibility/keys.glsl",
                "visibility/fragment.glsl",
                "vkpick_claim(",
            ]
            .iter()
            .any(|text| source.contains(text));
            let is_engines = source.contains("#version 460");
            let variants: &[_] = match kind {
                _ if is_engines && writes_keys => &KEY_VARIANTS,
                _ if source.contains("passes/lighting.glsl") => &SHADING_VARIANTS,
                ShaderKind::Fragment if source.contains("\"vkpick.glsl\"") => &PICK_VARIANTS,
                ShaderKind::Vertex if source.contains("#ifdef VKPICK_READ_ONLY") => {
                    &HIGHLIGHT_VARIANTS
                }
                _ => &[("", &[])],
            };
            for (suffix, macros) in variants {
                let options = options(&[&[stage], *macros].concat())?;
                let module =
                    compiler.compile_into_spirv(&source, kind, &name, "main", Some(&options))?;
                modules.push((
                    format!("{name}{suffix}.spv"),
                    module.as_binary_u8().to_vec(),
                ));
            }
        }
        Ok(modules)
    }

    /// Unoptimised: drivers do that work anyway, and the layout test needs the names.
    fn options(macros: &[&str]) -> Result<CompileOptions<'static>> {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
        options.set_warnings_as_errors();
        macros
            .iter()
            .for_each(|name| options.add_macro_definition(name, None));
        options.set_include_callback(|name, _, _, _| {
            // The core's header is included by its bare name, as users include it.
            let folder = if name.contains('/') {
                "shaders"
            } else {
                "shaders/include"
            };
            let content = fs::read_to_string(Path::new(folder).join(name))
                .map_err(|e| format!("{name}: {e}"))?;
            Ok(ResolvedInclude {
                resolved_name: name.into(),
                content,
            })
        });
        Ok(options)
    }

    pub fn write(modules: &[(String, Vec<u8>)], folder: &Path) -> Result<()> {
        Ok(modules
            .iter()
            .try_for_each(|(name, code)| fs::write(folder.join(name), code))?)
    }
}
