use std::io::Cursor;

use curiam_testkit::{GitHub, Model, Panel, Repo};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage};

use crate::gates_support::{SETTINGS, access_key, changed, gate, gating, items, review};
use crate::support::action;

/// Ten rows of white, the first `red_rows` of them red.
fn picture(width: u32, red_rows: u32) -> DynamicImage {
    RgbImage::from_fn(width, 10, |_, row| if row < red_rows { Rgb([255, 0, 0]) } else { Rgb([255; 3]) }).into()
}

fn encoded(picture: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(width: u32, red_rows: u32) -> Vec<u8> {
    encoded(&picture(width, red_rows), ImageFormat::Png)
}

fn with_image(path: &str, before: &[u8], after: &[u8]) -> Repo {
    let repo = Repo::empty();
    repo.write(path, before).commit("Start", &[(SETTINGS, &gating("visual"))]);
    repo.branch("change").write(path, after).commit("Change", &[]);
    repo
}

#[test]
fn the_summary_shows_both_images_at_their_commits() {
    let repo = with_image("ui/a \"b\".png", &png(10, 0), &png(10, 2));
    let github = GitHub::start(&repo);
    let pr = github.open_pull("change");

    let run = action(&github, pr, "opened", &Model::panel(Panel::default())).run().exits(1);

    let row = run.step_summary.lines().find(|line| line.contains("<img")).unwrap();
    assert!(row.contains("20.0% of the pixels differ (20 of 100)."), "{row}");
    for (branch, side) in [("main", "before"), ("change", "after")] {
        let image = format!("/blob/{}/ui/a%20%22b%22.png?raw=true\" alt=\"{side}\"", repo.sha(branch));
        assert!(row.contains(&image), "{row}");
    }
}

#[test]
fn each_format_is_decoded_and_a_new_size_is_named() {
    for name in ["a.png", "a.JPG", "a.gif", "a.webp"] {
        let format = ImageFormat::from_path(name).unwrap();
        let repo = with_image(name, &encoded(&picture(10, 0), format), &encoded(&picture(20, 0), format));

        let expected = format!("{name} 50.0% of the pixels differ (100 of 200). The size went from 10×10 to 20×10.");
        assert_eq!(items(&gate(&repo, "visual", &[], 1)), [expected]);
    }
}

#[test]
fn the_same_pixels_in_other_bytes_pass() {
    let with_alpha = encoded(&picture(10, 2).into_rgba8().into(), ImageFormat::Png);

    assert_eq!(gate(&with_image("a.png", &png(10, 2), &with_alpha), "visual", &[], 0)["result"], "pass");
}

#[test]
fn a_bomb_or_a_damaged_image_makes_the_gate_unavailable() {
    let mut bomb = encoded(&picture(10, 0), ImageFormat::Gif);
    bomb[6..10].fill(0xff);
    let mut cut_short = png(10, 1);
    cut_short.truncate(50);
    for (bytes, reason) in [(bomb, "too large to decode: 65535×65535 pixels"), (cut_short, "not a readable image")] {
        let visual = gate(&with_image("a.png", &png(10, 0), &bytes), "visual", &[], 3);

        assert_eq!(visual["result"], "unavailable");
        assert_eq!(visual["note"], format!("could not read a.png ({reason})"));
    }
}

#[test]
fn a_text_snapshot_shows_its_changed_lines() {
    let key = access_key();
    let repo = changed(
        &[
            ("__snapshots__/a.js.snap", &format!("<div>\n<b>{key}</b>\n<i>old</i>\n</div>\n")),
            ("moved.snap", "---\nassertion_line: 1\n---\nsame\n"),
            ("saved.golden", "a\nb\n"),
        ],
        &[
            ("__snapshots__/a.js.snap", "<div>\n<b>new</b>\n</div>\n"),
            ("moved.snap", "---\nassertion_line: 2\n---\nsame\n"),
            ("saved.golden", "a\r\nb\r\n"),
        ],
    );

    let expected = "__snapshots__/a.js.snap:2 The snapshot changed: 2 lines removed, 1 added.";
    assert_eq!(items(&gate(&repo, "visual", &[], 0)), [expected]);
    let summary = review(&repo, &["--format", "markdown"]).says("</b>`<br>`<i>old</i>` | `<b>new</b>` |").stdout;
    assert!(!summary.contains(&key));
}
