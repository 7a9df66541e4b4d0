//! States and directions from clips' names, as artists write them.

use std::sync::Arc;

use throng_core::{ClipSet, ClipSpec, ControllerSpec, Kind, KindSpec, LayerSpec, Naming, StateSpec};

/// `clips` has `|` between the names.
fn kind_with(clips: &str, controller: ControllerSpec) -> Kind {
    let clip =
        |name: &str| ClipSpec { name: name.into(), fps: 10.0, loops: true, ping_pong: false, durations: vec![1.0] };
    let layers = vec![LayerSpec::new("Body", Arc::new(ClipSet::new(clips.split('|').map(clip).collect()).unwrap()))];
    Kind::new(KindSpec { layers, controller: Some(controller), ..KindSpec::default() }).unwrap()
}

fn kind(clips: &str) -> Kind {
    kind_with(clips, ControllerSpec::default())
}

fn named(prefix: &str, numbered: &[&str]) -> ControllerSpec {
    let naming = Naming { prefix: prefix.into(), numbered_directions: numbered.iter().map(|&it| it.into()).collect() };
    ControllerSpec { naming, ..ControllerSpec::default() }
}

/// The clips of idle, move, attack and death.
fn states(kind: &Kind) -> String {
    let name = |state| kind.state_animation(state).map_or("-".to_owned(), |animation| animation.name.to_string());
    ["idle", "move", "attack", "death"].map(name).join("|")
}

/// The move clip for every `step`th of the eight directions, clockwise from right. `~` marks a mirrored one.
fn directions(kind: &Kind, step: usize) -> String {
    let all = kind.state_animation("move").unwrap().directions;
    let shown =
        all.iter().step_by(step).map(|(_, clip, mirrored)| format!("{}{clip}", if *mirrored { "~" } else { "" }));
    shown.collect::<Vec<_>>().join("|")
}

#[test]
fn each_state_finds_its_word_in_any_form_and_place() {
    for clips in [
        "Idle|Run |Shoot|Dying",
        "_IDLE|_RUN|_ATTACK|_DEATH",
        "idling|Walking|Attacks|dies",
        "Standing|Running|Attack1|Dead_1",
        "idle_anim|run_anim|atk_anim|die_anim",
        "Idle (32x32)|Run (32x32)|Attack (32x32)|Death (32x32)",
        "BF IDLE instance|BF MOVING instance|BF SLASH instance|BF DEAD instance",
        "orc/idle|orc/run|orc/attack|orc/death",
        "orc_idle|orc_run|orc_attack|orc_died",
        "OrcIdle|OrcWalk|OrcAttack01|OrcDeath",
        "orcidle|orcrun|orcattack|orcdeath",
        "01_idle|02_flying|07_1_atk|12_death",
        "fly_idle|fly_fly|fly_bite|fly_death",
        "dead_knight_idle|dead_knight_walk|dead_knight_attack|dead_knight_dead",
        "Fire Worm Idle|Fire Worm Crawl|Fire Worm Throwing|Fire Worm Defeated",
    ] {
        let kind = kind(clips);
        assert_eq!((states(&kind), kind.clip_warning()), (clips.to_owned(), None));
    }
}

#[test]
fn the_plainest_name_wins_and_of_numbered_variants_the_first() {
    for (clips, expected) in [
        ("Attack_10|Attack_2|Attack_6|Idle_2|Idle_1", "Idle_1|Idle_1|Attack_2|-"),
        ("a_crouch_walk|a_run|a_idle|a_jump_attack|a_shoot|a_idle_to_run", "a_idle|a_run|a_shoot|-"),
        ("a_idle|a_run_attack|a_attack_heavy|a_kick|a_walk_dead", "a_idle|a_idle|a_attack_heavy|a_walk_dead"),
        ("x_run|x_walk|x_fly", "x_walk|x_walk|x_walk|-"),
        ("fly_hurt|fly_idle|fly_attack", "fly_idle|fly_idle|fly_attack|-"),
        ("butterfly_idle|butterfly_hurt|birdie", "butterfly_idle|butterfly_idle|butterfly_idle|-"),
    ] {
        let kind = kind(clips);
        assert_eq!((states(&kind), kind.clip_warning()), (expected.to_owned(), None));
    }
}

#[test]
fn an_exact_name_comes_before_any_guess() {
    assert_eq!(states(&kind("Idle_1|stand|Walking|fly|Dying|dead|Attack1|ATTACK")), "stand|fly|ATTACK|dead");
}

#[test]
fn a_state_of_the_game_and_a_clip_that_it_names_are_found_by_their_words() {
    let states =
        vec![StateSpec::named("hurt"), StateSpec { animation: "take hit".into(), ..StateSpec::named("flinch") }];
    let kind = kind_with("orc/idle|orc/Hurting|orc/TakeHit_01", ControllerSpec { states, ..ControllerSpec::default() });
    assert_eq!(
        ["hurt", "flinch"].map(|state| kind.state_animation(state).unwrap().name),
        ["orc/Hurting".into(), "orc/TakeHit_01".into()]
    );
}

#[test]
fn directions_are_found_in_any_place_and_spelling() {
    for format in ["hero-D-walk", "walk_D_01", "walk-D/walk-D", "D", "walkD", "Walk (32x32) D", "orc/walk/D"] {
        let clips = ["right", "down", "left", "up"].map(|way| format.replace('D', way)).join("|");
        assert_eq!(directions(&kind(&clips), 2), clips);
    }
    for clips in [
        "walk_right|walk_bottom|walk_left|walk_top",
        "walk_r|walk_d|walk_l|walk_u",
        "WalkR|WalkD|WalkL|WalkU",
        "walk_0|walk_90|walk_180|walk_270",
    ] {
        assert_eq!(directions(&kind(clips), 2), clips);
    }
    for clips in [
        "walk_000|walk_045|walk_090|walk_135|walk_180|walk_225|walk_270|walk_315",
        "walk_right|walk_bottom_right|walk_bottom|walk_bottomleft|walk_left|walk_top_left|walk_top|walk_top_right",
        "elf_walk_right|elf_walk_front_right|elf_walk_front|elf_walk_front_left|elf_walk_left|elf_walk_back_left|\
         elf_walk_back|elf_walk_back_right",
        "right|down_right|down|down_left|left|up_left|up|up_right",
        "run_r|run_dr|run_d|run_dl|run_l|run_ul|run_u|run_ur",
    ] {
        assert_eq!(directions(&kind(clips), 1), clips);
    }
    assert_eq!(directions(&kind("a-side-run|a-up-run|a-down-run"), 2), "a-side-run|a-down-run|~a-side-run|a-up-run");
}

#[test]
fn front_is_the_side_where_there_is_a_down_too() {
    let archer = kind("Run Up|Run Diagonal Up|Run Front|Run Diagonal Down|Run Down");
    let expected = "Run Front|Run Diagonal Down|Run Down|~Run Diagonal Down|~Run Front|~Run Diagonal Up|Run Up|\
                    Run Diagonal Up";
    assert_eq!(directions(&archer, 1), expected);
}

#[test]
fn of_sixteen_angles_the_nearest_eight_are_taken() {
    let clips: Vec<String> = (0..16).map(|step| format!("run_{}", step * 45 / 2)).collect();
    assert_eq!(directions(&kind(&clips.join("|")), 1), "run_0|run_45|run_90|run_135|run_180|run_225|run_270|run_315");
}

#[test]
fn variants_sizes_and_names_are_no_directions() {
    for clips in [
        "walk_a|walk_b|walk_c|walk_d",
        "walk_0|walk_1|walk_2",
        "walk_32|walk_64",
        "walk_45x90|walk_45x45",
        "Knight's walk",
    ] {
        assert_eq!(directions(&kind(clips), 1), "", "{clips}");
    }
    let hat = "top_hat_walk_right|top_hat_walk_down|top_hat_walk_left|top_hat_walk_up";
    assert_eq!(directions(&kind(hat), 2), hat);
    let backwards = kind("walk_left|walk_right|back_walk_left|back_walk_right");
    assert!(!directions(&backwards, 1).contains("back"));
}

#[test]
fn numbered_directions_count_from_0_or_from_1() {
    let controller = || named("", &["s", "w", "up", "0"]);
    assert_eq!(directions(&kind_with("walk_0|walk_1|walk_2|walk_3", controller()), 2), "walk_3|walk_0|walk_1|walk_2");
    assert_eq!(directions(&kind_with("walk1|walk2|walk3|walk4", controller()), 2), "walk4|walk1|walk2|walk3");
    let warning = kind_with("walk_0|walk_1", named("", &["s", "sideward"])).clip_warning().unwrap();
    assert!(warning.contains("'sideward' in numbered_directions"), "{warning}");
}

#[test]
fn a_prefix_picks_one_character() {
    let clips = "idle|elf/idle|elf/walk|orc/Idle_1|orc/run|orc/dead|bat_up|bat_down";
    let orc = kind_with(clips, named("Orc/", &[]));
    assert_eq!((states(&orc), orc.clip_warning()), ("orc/Idle_1|orc/run|orc/run|orc/dead".to_owned(), None));
    assert!(orc.can_play("run") && orc.can_play("elf/walk") && !orc.can_play("walk"));
    let bat = kind_with(clips, named("bat_", &[]));
    assert_eq!((states(&bat), bat.clip_warning()), ("bat|bat|bat|-".to_owned(), None));
    let warning = kind_with(clips, named("ork/", &[])).clip_warning().unwrap();
    assert!(warning.contains("no clip begins with 'ork/'") && warning.contains("'orc/run'"), "{warning}");
}

#[test]
fn a_guess_among_several_is_reported_once_with_the_clips_and_the_property() {
    let two = kind("orc/idle|orc/run|elf/idle|elf/run");
    assert_eq!(states(&two), "elf/idle|elf/run|elf/run|-");
    let warning = two.unreported_clip_warning().unwrap();
    assert!(
        ["'orc/idle'", "'orc/run'", "move_animation", "clip_prefix"].iter().all(|it| warning.contains(it)),
        "{warning}"
    );
    assert_eq!(two.unreported_clip_warning(), None);

    let warning = kind("laufen|stehen").clip_warning().unwrap();
    assert!(warning.contains("'laufen', 'stehen'") && warning.contains("idle_animation"), "{warning}");
    for sure in ["spin", "default|spin", "spin_left|spin_right"] {
        assert_eq!(kind(sure).clip_warning(), None, "{sure}");
    }
}

#[test]
fn any_names_give_every_state_a_clip() {
    let parts = [
        "walk",
        "Up",
        "left",
        "_",
        " ",
        "/",
        "45",
        "0",
        "x",
        "é",
        "İ",
        "猫",
        "d",
        "top",
        "die",
        "99999999999999999999",
    ];
    for seed in 0..3000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut name = || (0..rng.usize(1..5)).map(|_| rng.choice(parts).unwrap()).collect::<String>();
        let clips: Vec<String> = (0..6).map(|_| name()).collect();
        let kind = kind_with(&clips.join("|"), named(["", &name()][seed as usize % 2], &[&name(), "s", "n"]));
        assert!(kind.state_animation("move").is_some_and(|animation| !animation.name.is_empty()), "{clips:?}");
        kind.clip_warning();
    }
}
