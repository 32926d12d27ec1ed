# conda cannot freeze versions by date, as uv does, so each has an upper limit instead.
name: bayes-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.16
  - numpy>=2.0,<2.6
  - scipy>=1.14,<1.19
  - matplotlib-base>=3.8.4,<3.12
  - contourpy>=1.2,<2
  - pillow>=10.2,<14
  - jupyterlab>=4.2,<4.8
  - ipywidgets>=8.1.5,<8.2
  - nbclient>=0.10,<0.12
  - nbformat>=5.10,<6
  - nbval>=0.11,<0.12
  - pytest-xdist>=3.6,<4
  - ipykernel>=6.29,!=7.0.*,!=7.1.*,!=7.2.*,!=7.3.*,<7.5
  - packaging>=23,<27
  - psutil>=5.9,<8
  - openpyxl>=3.1,<3.2
  - markdown-it-py>=3,<5
  - mdit-py-plugins>=0.4,<0.7
  - latex2mathml>=3.77,<4
  - jinja2>=3.1,<4
  - cloudpickle>=3,<4
  - filelock>=3.13,<5
  - pandas>=2.2,<3.2
  - pip>=24,<27
  # For the tests.
  - pytest>=8.3,<10
  - mpmath>=1.3,<2
  - pyyaml>=6,<7
  - pip:
      - mpltern>=1.0.4,<1.1
      - arviz-stats[xarray]>=0.7,<1.4
      - --editable .
