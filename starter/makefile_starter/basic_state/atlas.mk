# Breeding Bird Atlas of the Wendle Basin: from volunteers' records to the printed book.
# A full build takes about forty minutes, nearly all of it in the occupancy models.
# Private settings, such as the database password, belong in local.mk.

-include local.mk

SHELL := /bin/bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

EDITION ?= 2
FIRST_SEASON := 2019
LAST_SEASON := 2024
BUILD ?= build
BOOK = $(BUILD)/wendle-atlas-ed$(EDITION).pdf

# The survey grid. Sensitive species are blurred so that nests cannot be found from the maps.
GRID_METRES := 2000
BLUR_METRES := 10000
COAST_BUFFER_METRES := 250
PROJECTION := EPSG:27700
SENSITIVE := goshawk hobby honey-buzzard
SPECIES := curlew dipper lapwing nightjar redstart \
	ring-ouzel twite whinchat willow-tit
SPECIES += $(SENSITIVE)

MODELS := $(SPECIES:%=$(BUILD)/models/%.rds)
MAPS := $(patsubst %,$(BUILD)/maps/%.pdf,$(SPECIES))
CHAPTERS := $(sort $(wildcard text/*.md))

RSCRIPT ?= Rscript --vanilla
PSQL = psql --no-psqlrc --set ON_ERROR_STOP=1 "$(DATABASE)"
DATABASE ?= service=wendle_records
MIRROR := deploy@maps.wendlebirds.example:/srv/atlas
export TZ := Europe/London

# Drafts are for checking layout only: the chains are far too short to trust.
ifdef DRAFT
ITERATIONS := 400
MAP_DPI := 96
PANDOC_FLAGS += --metadata watermark=DRAFT
else
ITERATIONS := 25000
MAP_DPI := 600
endif

define stamp
	@printf '%s %s\n' "$$(date +%FT%T)" "$(1)" >> $(BUILD)/provenance.log
endef

.DELETE_ON_ERROR:
.SECONDARY: $(MODELS)

##@ Records

.PHONY: help
help: ## List the tasks.
	@grep -hE '^[a-z-]+:.*##' $(MAKEFILE_LIST) | sed 's/:.*##/ -/' | sort

$(BUILD):
	mkdir -p $@/models $@/maps $@/site

$(BUILD)/visits.csv: sql/visits.sql | $(BUILD)
	$(PSQL) --csv --set first=$(FIRST_SEASON) --set last=$(LAST_SEASON) --file $< > $@
	$(call stamp,visits exported)

# Rejected records are kept, because the county recorders ask for them every winter.
$(BUILD)/accepted.csv: $(BUILD)/visits.csv data/rarity_decisions.csv
	$(RSCRIPT) R/vet.R $^ --rejects $(BUILD)/rejected.csv --out $@

$(BUILD)/grid.gpkg: data/basin_boundary.geojson | $(BUILD)
	ogr2ogr -t_srs $(PROJECTION) $(BUILD)/boundary.gpkg $<
	$(RSCRIPT) R/grid.R $(BUILD)/boundary.gpkg --cell $(GRID_METRES) --buffer $(COAST_BUFFER_METRES) --out $@

.PHONY: coverage
coverage: $(BUILD)/accepted.csv $(BUILD)/grid.gpkg ## Show squares with fewer than two timed visits.
	@$(RSCRIPT) R/coverage.R $^ --minimum 2

.PHONY: refresh
refresh: ## Forget the export, so that the next build asks the database.
	-rm $(BUILD)/visits.csv

##@ Models and maps

$(BUILD)/models/%.rds: $(BUILD)/accepted.csv $(BUILD)/grid.gpkg R/occupancy.R
	$(RSCRIPT) R/occupancy.R --species $* --iterations $(ITERATIONS) --seed 1847 --out $@
	$(call stamp,fitted $*)

# Twite has only eleven occupied squares, and mixes badly.
$(BUILD)/models/twite.rds: ITERATIONS := 80000

$(BUILD)/maps/%.pdf: $(BUILD)/models/%.rds style/palette.json
	$(RSCRIPT) R/map.R $< --dpi $(MAP_DPI) \
		$(if $(filter $*,$(SENSITIVE)),--blur $(BLUR_METRES)) --out $@

.PHONY: maps
maps: $(MAPS) ## Draw every species map.

.PHONY: convergence
convergence: $(MODELS) ## Fail if any model has not converged.
	@for model in $^; do \
		$(RSCRIPT) R/rhat.R "$$model" --limit 1.05 || exit 1; \
	done

$(BUILD)/change.tex: $(MODELS) data/first_atlas_1988.csv
	$(RSCRIPT) R/change_table.R --baseline data/first_atlas_1988.csv --out $@ $(MODELS)

##@ Publishing

$(BOOK): $(CHAPTERS) $(MAPS) $(BUILD)/change.tex text/references.bib
	pandoc $(CHAPTERS) $(PANDOC_FLAGS) --citeproc --bibliography text/references.bib \
		--template style/book.tex --pdf-engine lualatex --output $@

.PHONY: book
book: convergence spelling $(BOOK) ## Typeset the atlas.

.PHONY: spelling
spelling: ## Check the chapters against our list of place names.
	@! cat $(CHAPTERS) | aspell list --lang en_GB --personal ./text/places.pws | sort -u | grep .

# The printer rejects anything that is not CMYK with embedded fonts.
.PHONY: press
press: book ## Make the file for the printer.
	gs -q -dBATCH -dNOPAUSE -sDEVICE=pdfwrite -sColorConversionStrategy=CMYK -o $(BUILD)/press.pdf $(BOOK)
	pdffonts $(BUILD)/press.pdf | awk 'NR > 2 && $$(NF-4) != "yes" { bad = 1 } END { exit bad }'

.PHONY: site
site: maps ## Build the web edition.
	$(RSCRIPT) R/site.R --maps $(BUILD)/maps --out $(BUILD)/site

.PHONY: leak-check
leak-check: site
	$(RSCRIPT) R/find_precise_locations.R $(BUILD)/site $(SENSITIVE)

.PHONY: publish
publish: leak-check ## Upload the web edition.
	@test -z "$(DRAFT)" || { echo "Drafts are never published."; exit 1; }
	rsync --archive --delete --checksum $(BUILD)/site/ $(MIRROR)/
	$(call stamp,published edition $(EDITION))

# Each steward gets only their own squares, and never the sensitive species.
.PHONY: proofs
proofs: maps data/stewards.csv ## Make proof maps for the area stewards to check.
	$(RSCRIPT) R/steward_packs.R data/stewards.csv --omit "$(SENSITIVE)" --out $(BUILD)/proofs
	@echo "Corrections are due $$(date -d '+3 weeks' +'%e %B')."

##@ Housekeeping

.PHONY: test
test: ## Check the vetting rules against known awkward records.
	$(RSCRIPT) -e 'testthat::test_dir("tests", stop_on_failure = TRUE)'

.PHONY: deposit
deposit: $(BUILD)/accepted.csv ## Pack the records for the county record centre.
	zip -j $(BUILD)/deposit-$(LAST_SEASON).zip $< data/LICENCE.txt $(BUILD)/provenance.log

.PHONY: clean
clean: ## Remove maps and documents, but keep the fitted models.
	$(RM) $(MAPS) $(BOOK) $(BUILD)/press.pdf $(BUILD)/change.tex

.PHONY: distclean
distclean: clean ## Remove everything that was built.
	$(RM) -r $(BUILD)
