//! Types that a source declares or uses for itself: structs, enums, pointers to arrays and atomics.

use cltensor::problem::BuildProblem;
use cltensor::{Element, Error, Program, Result, Scheduler, Tensor, cl_program};

use crate::support::assert_refused;

cl_program! {
    struct Imports = source r#"
        typedef struct { float x, y; } Spot;
        typedef struct body { float4 pos, vel; } Body;
        enum { WEIGHTS = 40 };
        typedef enum { STILL, MOVING = 5 } State;
        struct Scene {
            uchar type;
            float3 normal;
            Spot corners[2];
            struct { short low, high; } range;
            union { char tag; int self; };
            State state;
            float weights[WEIGHTS];
        };
        struct __attribute__((packed)) Tight { char flag; int value; };

        __kernel void flip(__global Spot *spots, Spot by) { spots[get_global_id(0)].y *= by.y; }
        __kernel void advance(__global struct body *b) { b += get_global_id(0); b->pos += b->vel; }
        __kernel void arrange(__global struct Scene *scenes, State state, __global const struct Tight *tight) {
            __global struct Scene *s = scenes + 1;
            s->type = 1, s->normal.z = 2, s->corners[1].y = 3, s->range.high = 4;
            s->self = tight->value, s->state = state, s->weights[39] = 6;
        }

        __kernel void mark(__global int (*grid)[4], __global const float (*x)) {
        #if CHAR_BIT == 8
            grid[1][2] = *x;
        #endif
        }
        __kernel void swap(__global Spot (*pairs)[2], __global bool *done) {
            pairs[0][0] = pairs[0][1], *done = true;
        }
    "# { import: [Spot, Body, Scene, Tight] }
}

#[test]
fn an_imported_struct_is_an_element() -> Result<()> {
    let mut spots = Tensor::from_slice([2], &[Spot { x: 1.0, y: 2.0 }, Spot::default()])?;
    let mut bodies = Tensor::from_slice([2], &[Body { pos: [1.0; 4], vel: [2.0; 4] }; 2])?;
    // SAFETY: there is one work-item for each element.
    unsafe {
        Imports::new()?.flip([2], &mut spots, Spot { x: 0.0, y: 3.0 })?;
        Imports::new()?.advance([2], &mut bodies)?;
    }
    assert_eq!(spots.to_vec()?, [Spot { x: 1.0, y: 6.0 }, Spot::default()]);
    assert_eq!(bodies.to_vec()?, [Body { pos: [3.0; 4], vel: [2.0; 4] }; 2]);
    Ok(())
}

#[test]
fn an_import_has_its_vectors_arrays_inner_structs_and_padding() -> Result<()> {
    let mut scenes = Tensor::<Scene, 1>::new([2])?;
    let tight = Tensor::from_slice([1], &[Tight { flag: 0, value: 9i32.to_le_bytes() }])?;
    // SAFETY: one work-item writes the second element.
    unsafe { Imports::new()?.arrange([1], &mut scenes, 5, &tight) }?;
    let mut arranged = Scene {
        r#type: 1,
        range: Scene_range { low: 0, high: 4 },
        self_: 9,
        state: 5,
        _padding: [0xff; 15],
        ..Scene::default()
    };
    (arranged.normal[2], arranged.corners[1].y, arranged.weights[39]) = (2.0, 3.0, 6.0);
    assert_eq!(scenes.to_vec()?, [Scene::default(), arranged]);
    assert_eq!(size_of::<Scene>(), 224);
    assert_eq!(format!("{:?}", arranged.range), "Scene_range { low: 0, high: 4 }");
    Ok(())
}

/// Declares a Rust struct `Body` and a program in which it is the source's twin.
macro_rules! with_twin {
    ($($field:ident: $type:ty),*) => {
        #[derive(Clone, Copy, Element)]
        #[repr(C)]
        struct Body { $($field: $type),* }

        cl_program! {
            struct Twins = source "
                typedef struct { float4 pos, vel; int steps; } Body;
                __kernel void advance(__global Body *b) { b->pos += b->vel, b->steps++; }
            " { structs: [Body] }
        }
    };
}

#[test]
fn a_struct_may_be_declared_on_both_sides() -> Result<()> {
    with_twin!(pos: [f32; 4], vel: [f32; 4], steps: i32, unused: [u32; 3]);
    let body = Body { pos: [1.0; 4], vel: [2.0; 4], steps: 0, unused: [0; 3] };
    let mut bodies = Tensor::from_slice([1], &[body])?;
    // SAFETY: one work-item writes the one element.
    unsafe { Twins::new()?.advance([1], &mut bodies) }?;
    let [Body { pos, steps, .. }] = bodies.to_vec()?[..] else { unreachable!() };
    assert_eq!((pos, steps), ([3.0; 4], 1));
    Ok(())
}

#[test]
fn a_twin_that_differs_is_refused_by_its_field() {
    macro_rules! assert_differs {
        ({ $($fields:tt)* }, $message:literal) => {{
            with_twin!($($fields)*);
            assert!(matches!(Twins::new(), Err(Error::Build { problem: BuildProblem::Struct, .. })));
            assert_refused(Twins::new(), &["`Body` differs between Rust and the source", $message]);
        }};
    }
    assert_differs!({ vel: [f32; 4], pos: [f32; 4], steps: i32, unused: [u32; 3] }, "`pos` is at byte 16");
    assert_differs!({ pos: [f32; 4], speed: [f32; 4] }, "Rust lacks its field `vel`");
    assert_differs!({ pos: [f32; 4], vel: [i32; 4] }, "`vel` holds `float` in the source");
    assert_differs!({ pos: [f32; 4], vel: [f32; 4], steps: i32 }, "it has 36 bytes in Rust");
}

#[test]
fn options_cannot_change_an_import_unnoticed() -> Result<()> {
    cl_program! {
        struct Tunable = source "
            typedef struct { NUMBER weight; } Node;
            __kernel void idle(__global void *nodes) {}
        " { import: [Node], define: [NUMBER = "float"] }
    }
    let changed = Tunable::with_options(&Scheduler::get()?, "-DNUMBER=int");
    assert_refused(changed, &["its field `weight` was read as `float`"]);
    Ok(())
}

#[test]
fn a_pointer_to_arrays_takes_their_items_or_their_rows() -> Result<()> {
    let (imports, seven) = (Imports::new()?, Tensor::from_slice([1], &[7f32])?);
    let (mut items, mut rows) = (Tensor::<i32, 2>::new([2, 4])?, Tensor::<[i32; 4], 1>::new([2])?);
    let mut pairs = Tensor::from_slice([1], &[[Spot::default(), Spot { x: 1.0, y: 2.0 }]])?;
    let mut done = Tensor::<u8, 1>::new([1])?;
    // SAFETY: one work-item writes inside each.
    unsafe {
        imports.mark([1], &mut items, &seven)?;
        imports.mark([1], &mut rows, &seven)?;
        imports.swap([1], &mut pairs, &mut done)?;
    }
    assert_eq!(items.map_read::<i32>()?[[1, 2]], 7);
    assert_eq!(rows.to_vec()?, [[0; 4], [0, 0, 7, 0]]);
    assert_eq!((pairs.to_vec()?[0][0].y, done.to_vec()?[0]), (2.0, 1));
    Ok(())
}

#[test]
fn a_program_checks_a_pointer_to_arrays_at_launch() -> Result<()> {
    let source = "__kernel void copy(__global const unsigned (*from)[2][3], __global uint *into) {
        *into = from[0][1][2];
    }";
    let (copy, mut into) = (Program::build(source)?.kernel("copy")?, Tensor::<u32, 1>::new([1])?);
    let from = Tensor::from_slice([6], &[0u32, 1, 2, 3, 4, 5])?;
    // SAFETY: one work-item reads the sixth number.
    unsafe {
        copy.launch([1], (&from.view().cast::<[[u32; 3]; 2]>()?, &mut into))?;
        copy.launch([1], (&from, &mut into))?;
        let pairs = from.view().cast::<[u32; 2]>()?;
        assert_refused(copy.launch([1], (&pairs, &mut into)), &["it is `const uint[2][3]*`"]);
    }
    assert_eq!(into.to_vec()?, [5]);
    Ok(())
}

#[test]
fn an_atomic_takes_an_object_of_its_number() -> Result<()> {
    cl_program! {
        struct Counter = source "
            #if __OPENCL_C_VERSION__ < 200
            #define atomic_fetch_add_explicit(it, amount, order, scope) atomic_add(it, amount)
            #endif
            __kernel void count(volatile __global atomic_int *total) {
                atomic_fetch_add_explicit(total, 2, memory_order_relaxed, memory_scope_work_group);
            }";
    }
    let scheduler = Scheduler::get()?;
    // Oclgrind has only OpenCL C 1.2, where sources define the type themselves.
    let is_old = scheduler.device().name().contains("Oclgrind");
    let options = if is_old { "-Datomic_int=int" } else { "-cl-std=CL3.0" };
    let (counter, mut total) =
        (Counter::with_options(&scheduler, options)?, Tensor::<i32, 1>::new([1])?);
    let untyped =
        Program::build_on(&scheduler, "__kernel void idle(__global atomic_int *it) {}", options)?;
    // SAFETY: the work-items are one group, and add atomically.
    unsafe {
        counter.count(cltensor::Launch::new([8]).work_group([8]), &mut total)?;
        untyped.kernel("idle")?.launch([1], (&mut total,))?;
    }
    assert_eq!(total.to_vec()?, [16]);
    Ok(())
}
